# Reaches an Agon server as the `agon` command does: by AGON_SERVER, AGON_TLS_CA and AGON_TOKEN.

require "grpc"

SECRET = ENV["AGON_TOKEN_FILE"] ? File.read(ENV["AGON_TOKEN_FILE"]).strip : ENV["AGON_TOKEN"]
# Pass this as the metadata of every call.
TOKEN = { "authorization" => "Bearer #{SECRET}" }.freeze
# What a stream may end with when the server restarts, or a proxy cuts it. Calling again mends these.
BROKEN = [GRPC::Unavailable, GRPC::Internal, GRPC::Unknown, GRPC::Cancelled, GRPC::DeadlineExceeded].freeze

def connect(service)
  scheme, _, address = ENV.fetch("AGON_SERVER", "127.0.0.1:7460").rpartition("://")
  return service::Stub.new(address, :this_channel_is_insecure) unless scheme == "grpcs"

  authority = ENV["AGON_TLS_CA"]
  service::Stub.new(address, GRPC::Core::ChannelCredentials.new(authority && File.read(authority)))
end

$stdout.sync = true
