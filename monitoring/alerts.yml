# Prometheus alert rules. The thresholds suit a pipeline that is normally seconds behind.
groups:
  - name: literatim
    rules:
      - alert: LiteratimStopped
        # A job that has ended reports nothing more.
        expr: >-
          max by (job_name) (max_over_time(flink_jobmanager_job_uptime{job_name=~"Literatim.*"}[1h]))
          unless max by (job_name) (flink_jobmanager_job_uptime)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} has ended. `literatim status` and the Exceptions tab say why."
      - alert: LiteratimRestarting
        expr: increase(flink_jobmanager_job_numRestarts{job_name=~"Literatim.*"}[15m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} keeps losing a server. The Exceptions tab says which."
      - alert: LiteratimLagging
        expr: max by (job_name) (flink_taskmanager_job_task_operator_literatim_lagSeconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} is {{ $value | humanizeDuration }} behind its source."
      - alert: LiteratimCopyKeepsRestarting
        expr: max by (job_name) (max_over_time(flink_taskmanager_job_task_operator_literatim_copyRestarts[10m])) > 3
        labels: {severity: warning}
        annotations:
          summary: "A copy in {{ $labels.job_name }} keeps beginning again. `literatim status` names the table, and says why."
      - alert: LiteratimCopyStalled
        expr: >-
          changes(flink_taskmanager_job_task_operator_literatim_copiedRows[1h]) == 0
          and flink_taskmanager_job_task_operator_literatim_tablesCopying > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} has copied no row for an hour. The target may be locked, or building an index."
      - alert: LiteratimSlowCommits
        expr: max by (job_name) (flink_taskmanager_job_task_operator_literatim_commitMillis{quantile="0.95"}) > 10000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The target of {{ $labels.job_name }} takes over 10 s for one commit in twenty."
  # These need the /metrics of `--serve`.
  - name: literatim-serve
    rules:
      - alert: LiteratimUnhealthy
        expr: max by (job_name, kind) (literatim_problem) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} is not healthy: {{ $labels.kind }}. Its /health gives the reason."
      - alert: LiteratimNearThePurge
        # The lag has used up half of the time for which the source keeps its binlog.
        expr: >-
          min by (job_name) (literatim_purge_seconds)
          < max by (job_name) (flink_taskmanager_job_task_operator_literatim_lagSeconds)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The binlog that {{ $labels.job_name }} needs can expire in {{ $value | humanizeDuration }}."
