# Values a position, and prints each better answer. Usage: solve.rb GAME [MOVE...]

require "agon/v1/solver_services_pb"
require_relative "connection"

game, *moves = ARGV
request = Agon::V1::SolveRequest.new(game:, opening: { moves: }, time: { seconds: 30 })
tries = 0
begin
  connect(Agon::V1::SolverService).solve(request, metadata: TOKEN).each do |answer|
    value = answer.value
    next if value.line.empty?

    puts format("%s %g: %s", value.proven ? "proven" : "estimated", value.score, value.line.join(" "))
  end
rescue *BROKEN => e
  raise if (tries += 1) == 5

  warn "Asking again: #{e.details}"
  sleep 1
  retry
end
