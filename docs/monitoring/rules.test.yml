# promtool test rules rules.test.yml
rule_files: [rules.yml]
tests:
  # All is well.
  - interval: 1m
    input_series:
      - {series: 'rig_heartbeat_timestamp_seconds', values: '0+60x40'}
      - {series: 'rig_health_check_failed{check="disk"}', values: '0x40'}
      - {series: 'rig_seats_given_up{rig="shop"}', values: '0x40'}
      - {series: 'rig_seats_needing_attention{rig="shop"}', values: '0x40'}
      - {series: 'rig_restart_total{type="crash"}', values: '0x40'}
      - {series: 'rig_held_messages{rig="shop"}', values: '0x40'}
      - {series: 'rig_failed_alerts{channel="ntfy"}', values: '0x40'}
    promql_expr_test:
      - expr: count(ALERTS) or vector(0)
        eval_time: 40m
        exp_samples:
          - {labels: '{}', value: 0}
  # All is wrong.
  - interval: 1m
    input_series:
      - {series: 'rig_heartbeat_timestamp_seconds', values: '0x40'}
      - {series: 'rig_health_check_failed{check="disk"}', values: '1+0x40'}
      - {series: 'rig_seats_given_up{rig="shop"}', values: '1+0x40'}
      - {series: 'rig_seats_needing_attention{rig="shop"}', values: '1+0x40'}
      - {series: 'rig_restart_total{type="crash"}', values: '0+1x40'}
      - {series: 'rig_held_messages{rig="shop"}', values: '1+0x40'}
      - {series: 'rig_failed_alerts{channel="ntfy"}', values: '0+1x40'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="RigDaemonStuck"}', value: 1}
          - {labels: '{alertname="RigHealthCheckFailed"}', value: 1}
          - {labels: '{alertname="RigSeatGivenUp"}', value: 1}
          - {labels: '{alertname="RigSeatNeedsAttention"}', value: 1}
          - {labels: '{alertname="RigFrequentCrashes"}', value: 1}
          - {labels: '{alertname="RigMessagesHeld"}', value: 1}
          - {labels: '{alertname="RigAlertNotSent"}', value: 1}
  # The daemon has gone.
  - interval: 1m
    input_series:
      - {series: 'rig_heartbeat_timestamp_seconds', values: '0+60x10'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="RigDaemonDown"}', value: 1}
