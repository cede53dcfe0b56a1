# Prometheus's rules for one league. Name this file in `rule_files`, and scrape each server's --health port.
groups:
  - name: agon
    rules:
      # Every replica gives the whole queue. deploy/kubernetes/queue-depth scales the referees on this.
      - record: agon_matches_open
        expr: sum(max by (format) (agon_matches_waiting) + max by (format) (agon_matches_running))

      - alert: AgonLeagueAbsent
        expr: absent(agon_store_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No league answers Prometheus
          description: Nothing is played or accepted, or else no league's health port is scraped.

      - alert: AgonStoreDown
        expr: agon_store_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The league at {{ $labels.instance }} cannot read or write its store
          description: Its /healthz gives the cause, such as a full disk. It goes on by itself once that is mended.

      # A store that is down stalls every tournament too, and has its own alert.
      - alert: AgonTournamentStalled
        expr: max(agon_tournaments{state="stalled"} and ignoring (state) agon_store_up == 1) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A tournament's matches cannot be played
          description: "`agon list` says which and why. Mend the cause and, if it is paused, run `agon resume ID --detach`."

      - alert: AgonChecksWaiting
        expr: max(agon_checks_open) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Uploads have been waiting for their checks for 15 minutes on end
          description: No referee is working, or there are too few. `agon submissions` says why each waits.
