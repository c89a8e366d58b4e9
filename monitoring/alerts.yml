# Prometheus alert rules for the metrics of `heapwhy serve`.
# After a change, run: promtool test rules alerts.test.yml
#
# A finished recording keeps its last figures, so each rule asks for an active one.
groups:
  - name: heapwhy
    rules:
      - alert: HeapwhyLeakWillReachLimit
        expr: |
          heapwhy_time_left_seconds < 6 * 3600
          and ignoring (class) heapwhy_finding_growth_bytes_per_second{class=~"leak|non-heap"} > 0
          and heapwhy_recording_active == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.program }} will reach its memory limit in {{ $value | humanizeDuration }}"
          description: "Its memory grows with no bound in sight. `heapwhy verdict` says where, given {{ $labels.recording }}."

      - alert: HeapwhyLeakAboutToReachLimit
        expr: |
          heapwhy_time_left_seconds < 3600
          and ignoring (class) heapwhy_finding_growth_bytes_per_second{class=~"leak|non-heap"} > 0
          and heapwhy_recording_active == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.program }} will reach its memory limit in {{ $value | humanizeDuration }}"
          description: "A restart buys time. `heapwhy verdict` says where it grows, given {{ $labels.recording }}."

      # The second line keeps small processes quiet.
      - alert: HeapwhyFragmentationHigh
        expr: |
          heapwhy_finding_bytes{class="fragmentation"} / ignoring (class) heapwhy_resident_bytes > 0.3
          and ignoring (class) heapwhy_finding_bytes{class="fragmentation"} > 64 * 1024 * 1024
          and heapwhy_recording_active == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the memory of {{ $labels.program }} is fragmentation"
          description: "`heapwhy sites --by pinned` names the blocks that pin it, given {{ $labels.recording }}."

      - alert: HeapwhyRecordingUnreadable
        expr: heapwhy_recordings{state="unreadable"} > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "heapwhy serve cannot read {{ $value }} of its recordings"
          description: "They can raise no alert. Its page at / says why."
