groups:
  - name: rig
    rules:
      - alert: RigDaemonDown
        expr: absent(rig_heartbeat_timestamp_seconds)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No rig daemon can be scraped.
      - alert: RigDaemonStuck
        expr: time() - rig_heartbeat_timestamp_seconds > 120
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The rig daemon has missed its heartbeats.
      - alert: RigHealthCheckFailed
        expr: rig_health_check_failed > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.check }} check fails. See `rig daemon status`.
      - alert: RigSeatGivenUp
        expr: rig_seats_given_up > 0
        labels: {severity: critical}
        annotations:
          summary: A seat of {{ $labels.rig }} stays down after a crash loop.
      - alert: RigSeatNeedsAttention
        expr: rig_seats_needing_attention > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A seat of {{ $labels.rig }} needs a person. See `rig ps`.
      - alert: RigFrequentCrashes
        expr: increase(rig_restart_total{type="crash"}[15m]) > 5
        labels: {severity: warning}
        annotations:
          summary: Seats keep crashing. See `rig events`.
      - alert: RigMessagesHeld
        expr: rig_held_messages > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Messages in {{ $labels.rig }} have not arrived. See `rig inbox`.
      - alert: RigAlertNotSent
        expr: delta(rig_failed_alerts[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: An alert could not be sent by {{ $labels.channel }}.
