# Alerts for OpenIVM's materialized views. docs/alerts.md says how to scrape the coordinator.
groups:
  - name: openivm
    rules:
      # Trino puts the view in the name of a metric. These rules move it to the label "view".
      - record: openivm:view_lag:seconds
        expr: >-
          label_replace({__name__=~"JMX_trino_plugin_openivm_NAME_.+_TYPE_View_ATTRIBUTE_LagSeconds"},
          "view", "$1", "__name__", "JMX_trino_plugin_openivm_NAME_(.+)_TYPE_View_.+")
      - record: openivm:view_max_lag:seconds
        expr: >-
          label_replace({__name__=~"JMX_trino_plugin_openivm_NAME_.+_TYPE_View_ATTRIBUTE_MaxLagSeconds"},
          "view", "$1", "__name__", "JMX_trino_plugin_openivm_NAME_(.+)_TYPE_View_.+")
      - record: openivm:view_failures:consecutive
        expr: >-
          label_replace({__name__=~"JMX_trino_plugin_openivm_NAME_.+_TYPE_View_ATTRIBUTE_ConsecutiveFailures"},
          "view", "$1", "__name__", "JMX_trino_plugin_openivm_NAME_(.+)_TYPE_View_.+")
      - record: openivm:view_violations:total
        expr: >-
          label_replace({__name__=~"JMX_trino_plugin_openivm_NAME_.+_TYPE_View_ATTRIBUTE_Violations"},
          "view", "$1", "__name__", "JMX_trino_plugin_openivm_NAME_(.+)_TYPE_View_.+")

      - alert: OpenIvmViewBehind
        expr: openivm:view_lag:seconds > openivm:view_max_lag:seconds
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Materialized view {{ $labels.view }} is {{ $value | humanizeDuration }} out of date
          description: Look at blocked_by, last_error and is_paused in system.views.

      # Only NaN differs from itself
      - alert: OpenIvmViewLagUnknown
        expr: openivm:view_lag:seconds != openivm:view_lag:seconds and openivm:view_max_lag:seconds > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Materialized view {{ $labels.view }} has a limit on its lag, but has no rows or cannot be read
          description: Look at last_refresh, blocked_by and last_error in system.views.

      - alert: OpenIvmRefreshFailing
        expr: openivm:view_failures:consecutive > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The last {{ $value }} refreshes of materialized view {{ $labels.view }} failed
          description: Look at last_error in system.views.

      - alert: OpenIvmExpectationViolated
        expr: increase(openivm:view_violations:total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: Rows of materialized view {{ $labels.view }} have violated an expectation in the last hour
          description: Look at violations in system.refresh_history.

      - alert: OpenIvmMetricsMissing
        expr: absent({__name__=~"JMX_trino_plugin_openivm_NAME_.+_TYPE_Refreshes_ATTRIBUTE_Running"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No coordinator reports on its materialized views
          description: Check that it is up and scraped, and that metrics.jmx-object-names has trino.plugin.openivm:*.
