# For `promtool test rules`.
rule_files: [../../../deploy/prometheus/rules.yaml]
tests:
  - name: a busy league with two replicas and passing troubles raises nothing
    interval: 1m
    input_series:
      - {series: 'agon_store_up{instance="a"}', values: 1 0 1x30}
      - {series: 'agon_store_up{instance="b"}', values: 1x32}
      - {series: 'agon_tournaments{instance="a", state="stalled"}', values: 0 1 0x30}
      - {series: 'agon_tournaments{instance="a", state="paused"}', values: 1x32}
      - {series: 'agon_checks_open{instance="a"}', values: 5x13 0 5x13 0x4}
      - {series: 'agon_matches_waiting{instance="a", format="swiss"}', values: 7x32}
      - {series: 'agon_matches_waiting{instance="b", format="swiss"}', values: 7x32}
      - {series: 'agon_matches_running{instance="a", format="swiss"}', values: 3x32}
      - {series: 'agon_matches_running{instance="b", format="swiss"}', values: 3x32}
      - {series: 'agon_matches_waiting{instance="a", format="ladder"}', values: 0x32}
      - {series: 'agon_matches_running{instance="a", format="ladder"}', values: 2x32}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}
      - {expr: agon_matches_open, eval_time: 5m, exp_samples: [{labels: agon_matches_open, value: 12}]}

  - name: a store that is down raises its own alert alone
    interval: 1m
    input_series:
      - {series: 'agon_store_up{instance="a"}', values: 1 0x5}
      - {series: 'agon_tournaments{instance="a", state="stalled"}', values: 0 1x5}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: [{labels: '{alertname="AgonStoreDown"}', value: 1}]

  - name: a stalled tournament is raised once for all replicas
    interval: 1m
    input_series:
      - {series: 'agon_store_up{instance="a"}', values: 1x5}
      - {series: 'agon_store_up{instance="b"}', values: 1x5}
      - {series: 'agon_tournaments{instance="a", state="stalled"}', values: 0 1x4}
      - {series: 'agon_tournaments{instance="b", state="stalled"}', values: 0 1x4}
    promql_expr_test:
      - {expr: *firing, eval_time: 3m, exp_samples: [{labels: '{alertname="AgonTournamentStalled"}', value: 1}]}

  - name: checks that stay open
    interval: 1m
    input_series:
      - {series: 'agon_store_up{instance="a"}', values: 1x20}
      - {series: 'agon_checks_open{instance="a"}', values: 0 1x19}
    promql_expr_test:
      - {expr: *firing, eval_time: 17m, exp_samples: [{labels: '{alertname="AgonChecksWaiting"}', value: 1}]}

  - name: the last league goes away
    interval: 1m
    input_series:
      - {series: 'agon_store_up{instance="a"}', values: 1 1 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: [{labels: '{alertname="AgonLeagueAbsent"}', value: 1}]}
