# Plays any game for a league, at random. Usage: dial_in_bot.rb GAME NAME

require "agon/v1/dial_in_services_pb"
require_relative "connection"

include Agon::V1

game, name = ARGV
league = connect(DialInService)
entered = league.enter_ladder(EnterLadderRequest.new(name:, game:), metadata: TOKEN)
puts "#{name} is in ladder #{entered.tournament_id}"

loop do
  outbox = Queue.new << JoinRequest.new(hello: { name:, game:, heartbeats: true })
  requests = Enumerator.produce { outbox.pop or raise StopIteration }
  league.join(requests, metadata: TOKEN).each do |event|
    case event.event
    when :turn then outbox << JoinRequest.new(answer: { move: event.turn.legal_moves.to_a.sample })
    when :heartbeat then outbox << JoinRequest.new(heartbeat: {})
    when :end then puts "Game over: #{event.end.outcome&.reason}"
    end
  end
rescue *BROKEN => e
  warn "Waiting for the league: #{e.details}"
  # The line has broken. A match in play goes on if the bot is back within 10 seconds.
  outbox.close
  sleep 1
end
