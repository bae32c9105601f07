# Prometheus alert rules. They expect every bx process to be scraped under job="bx".
groups:
  - name: bx
    rules:
      - alert: BxProcessDown
        expr: up{job="bx"} == 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped.'

      - alert: BxNoWorkers
        expr: (max(bx_workers_live) or vector(0)) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No orchestrator reports a live worker, so no code can run.
          description: A worker whose isolation does not work refuses to start, and its log says why.

      - alert: BxAuditFailing
        expr: sum(increase(bx_audit_failures_total[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Audit records cannot be written, so calls and cells are held up or refused.
          description: Check that Postgres is up and has disk space.

      - alert: BxServerErrors
        expr: |
          sum(rate(bx_http_requests_total{status=~"5..", route=~"\\w+ /(v1/.*|mcp)"}[5m]))
            / sum(rate(bx_http_requests_total{route=~"\\w+ /(v1/.*|mcp)"}[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of API requests end in 5xx.'
          description: /readyz names what is down.

      - alert: BxQueueSlow
        expr: max by (tenant) (bx_cells_oldest_queued_seconds) > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'A cell of {{ $labels.tenant }} has waited {{ $value | humanizeDuration }} for a worker.'
          description: Add workers, or lower the tenant's quotas.concurrency.

      - alert: BxOverCapacity
        expr: sum by (tenant) (rate(bx_quota_refusals_total{quota="capacity"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Work of {{ $labels.tenant }} is refused because the platform is full.'
          description: Add workers before you raise sandbox.maxBacklog.

      - alert: BxModelFailing
        expr: |
          sum by (model) (rate(bx_model_seconds_count{outcome="failed"}[10m]))
            / sum by (model) (rate(bx_model_seconds_count[10m])) > 0.2
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the turns of {{ $labels.model }} fail, after retries.'

      - alert: BxConnectorFailing
        expr: |
          sum by (tenant, connector) (rate(bx_calls_total{outcome="failed", connector!="(other)"}[10m]))
            / sum by (tenant, connector) (rate(bx_calls_total[10m])) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Most calls of {{ $labels.tenant }} to {{ $labels.connector }} fail.'
          description: The audit log has each failure's code. Wrong arguments count too.

      - alert: BxWriteInDoubt
        expr: max by (tenant) (bx_approvals_pending{kind="in_doubt"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Nobody has settled a write of {{ $labels.tenant }} whose outcome is unknown.'
          description: An approver must look in the business system, and say whether it happened.

      - alert: BxSiemFailing
        expr: |
          sum by (tenant, sink) (rate(bx_siem_failures_total[5m])) > 0
            or max by (tenant, sink) (bx_siem_lag_records) > 10000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'The sink {{ $labels.sink }} of {{ $labels.tenant }} refuses audit records, or is far behind.'
          description: Nothing is lost. The orchestrator's log has the sink's answer.
