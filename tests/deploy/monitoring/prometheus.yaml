global: {scrape_interval: 5s, evaluation_interval: 5s}
rule_files: [/work/deploy/prometheus/rules.yaml]
scrape_configs:
  - job_name: league
    dns_sd_configs:
      - {names: [league.agon.svc.cluster.local], type: A, port: 7470, refresh_interval: 5s}
