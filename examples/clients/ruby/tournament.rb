# Creates a round robin of built-in bots, and follows it. Usage: tournament.rb GAME ROUNDS BOT...

require "agon/v1/league_services_pb"
require_relative "connection"

include Agon::V1

# Yields every result, once. After a broken connection, the cursor says where to go on.
def each_result(league, tournament_id, &)
  request = WatchTournamentRequest.new(tournament_id:, cursor: 0)
  progress = nil
  begin
    league.watch_tournament(request, metadata: TOKEN).each do |news|
      news.records.each(&)
      request.cursor = news.cursor
      progress = news.progress
    end
  rescue *BROKEN => e
    warn "Waiting for the league: #{e.details}"
    sleep 1
    retry
  end
  # The stream also ends on a pause, as when a match cannot be played.
  abort "Tournament #{tournament_id} is paused. #{progress.failure}" if progress.state == :TOURNAMENT_STATE_PAUSED
end

game, rounds, *bots = ARGV
league = connect(LeagueService)
creation = CreateTournamentRequest.new(
  spec: { game:, rounds: Integer(rounds) },
  entrants: bots.map { |bot| { player: { name: bot, builtin: bot } } }
)
tournament_id = league.create_tournament(creation, metadata: TOKEN).tournament.id
each_result(league, tournament_id) do |record|
  scores = record.players.zip(record.outcome.seats).map { |name, seat| format("%s %g", name, seat.score) }
  puts "Game #{record.id}: #{scores.join(", ")}"
end

league.get_standings(GetStandingsRequest.new(tournament_id:), metadata: TOKEN).standings.each do |row|
  puts format("%d. %s: %g of %d", row.rank, row.name, row.points, row.games)
end
