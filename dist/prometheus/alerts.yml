# Alert rules for `wavetop log --prometheus`. Simulated cards raise none.
groups:
  - name: wavetop
    rules:
      - alert: WavetopStale
        expr: time() - wavetop_last_row_timestamp_seconds{gpu!~"sim:.*"} > 300
        labels: {severity: warning}
        annotations:
          summary: "wavetop has stopped reporting {{ $labels.gpu }}"

      - alert: GpuLost
        expr: wavetop_gpu_state{state="lost",gpu!~"sim:.*"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.gpu }} has left the bus or its driver"

      - alert: GpuReset
        expr: increase(wavetop_events_total{kind="reset",gpu!~"sim:.*"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.gpu }} was reset"

      # Some cards run at their hotspot limit by design, hence the long delay.
      - alert: GpuAtTemperatureLimit
        expr: >
          wavetop_temp_junction_celsius{gpu!~"sim:.*"} >= wavetop_temp_junction_limit_celsius - 2
          or wavetop_temp_edge_celsius{gpu!~"sim:.*"} >= wavetop_temp_edge_limit_celsius - 2
          or wavetop_temp_mem_celsius{gpu!~"sim:.*"} >= wavetop_temp_mem_limit_celsius - 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.gpu }} stays at a temperature limit"

      # Full VRAM alone is normal, especially on an APU.
      - alert: GpuOutOfVram
        expr: >
          wavetop_mem_vram_used_bytes{gpu!~"sim:.*"} / wavetop_mem_vram_total_bytes > 0.95
          and avg_over_time(wavetop_driver_evictions_per_second[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.gpu }} has full VRAM and keeps evicting buffers"
