# Run with: promtool test rules alerts.test.yml
rule_files:
  - alerts.yml
evaluation_interval: 1m

tests:
  - name: a leak warns hours ahead, and is critical in its last hour
    interval: 1m
    input_series:
      - series: 'heapwhy_time_left_seconds{recording="leak.hw",program="app"}'
        values: 6000-60x60
      - series: 'heapwhy_finding_growth_bytes_per_second{recording="leak.hw",program="app",class="leak"}'
        values: 1000x60
      - series: 'heapwhy_recording_active{recording="leak.hw",program="app"}'
        values: 1x60
    alert_rule_test:
      - eval_time: 10m
        alertname: HeapwhyLeakWillReachLimit
        exp_alerts: []
      - eval_time: 20m
        alertname: HeapwhyLeakWillReachLimit
        exp_alerts:
          - exp_labels: {severity: warning, recording: leak.hw, program: app}
            exp_annotations:
              summary: app will reach its memory limit in 1h 20m 0s
              description: "Its memory grows with no bound in sight. `heapwhy verdict` says where, given leak.hw."
      - eval_time: 20m
        alertname: HeapwhyLeakAboutToReachLimit
        exp_alerts: []
      - eval_time: 50m
        alertname: HeapwhyLeakAboutToReachLimit
        exp_alerts:
          - exp_labels: {severity: critical, recording: leak.hw, program: app}
            exp_annotations:
              summary: app will reach its memory limit in 50m 0s
              description: "A restart buys time. `heapwhy verdict` says where it grows, given leak.hw."

  - name: growth outside the heap is a leak too
    interval: 1m
    input_series:
      - series: 'heapwhy_time_left_seconds{recording="maps.hw",program="app"}'
        values: 7200x60
      - series: 'heapwhy_finding_growth_bytes_per_second{recording="maps.hw",program="app",class="non-heap"}'
        values: 1000x60
      - series: 'heapwhy_recording_active{recording="maps.hw",program="app"}'
        values: 1x60
    alert_rule_test:
      - eval_time: 20m
        alertname: HeapwhyLeakWillReachLimit
        exp_alerts:
          - exp_labels: {severity: warning, recording: maps.hw, program: app}
            exp_annotations:
              summary: app will reach its memory limit in 2h 0m 0s
              description: "Its memory grows with no bound in sight. `heapwhy verdict` says where, given maps.hw."

  - name: a slow leak, a finished process, a burst and a cache raise nothing
    interval: 1m
    input_series:
      - series: 'heapwhy_time_left_seconds{recording="slow.hw",program="app"}'
        values: 864000x60
      - series: 'heapwhy_finding_growth_bytes_per_second{recording="slow.hw",program="app",class="leak"}'
        values: 1000x60
      - series: 'heapwhy_recording_active{recording="slow.hw",program="app"}'
        values: 1x60
      - series: 'heapwhy_time_left_seconds{recording="finished.hw",program="app"}'
        values: 600x60
      - series: 'heapwhy_finding_growth_bytes_per_second{recording="finished.hw",program="app",class="leak"}'
        values: 1000x60
      - series: 'heapwhy_recording_active{recording="finished.hw",program="app"}'
        values: 0x60
      - series: 'heapwhy_time_left_seconds{recording="burst.hw",program="app"}'
        values: 600x2 stale
      - series: 'heapwhy_finding_growth_bytes_per_second{recording="burst.hw",program="app",class="leak"}'
        values: 1000x2 stale
      - series: 'heapwhy_recording_active{recording="burst.hw",program="app"}'
        values: 1x60
      - series: 'heapwhy_time_left_seconds{recording="cache.hw",program="app"}'
        values: 600x60
      - series: 'heapwhy_finding_growth_bytes_per_second{recording="cache.hw",program="app",class="cache"}'
        values: 0x60
      - series: 'heapwhy_recording_active{recording="cache.hw",program="app"}'
        values: 1x60
    alert_rule_test:
      - eval_time: 6m
        alertname: HeapwhyLeakAboutToReachLimit
        exp_alerts: []
      - eval_time: 30m
        alertname: HeapwhyLeakWillReachLimit
        exp_alerts: []
      - eval_time: 30m
        alertname: HeapwhyLeakAboutToReachLimit
        exp_alerts: []

  - name: fragmentation must be large, a large share, lasting and current
    interval: 1m
    input_series:
      - series: 'heapwhy_finding_bytes{recording="high.hw",program="app",class="fragmentation"}'
        values: 400000000x60
      - series: 'heapwhy_resident_bytes{recording="high.hw",program="app"}'
        values: 1000000000x60
      - series: 'heapwhy_recording_active{recording="high.hw",program="app"}'
        values: 1x60
      - series: 'heapwhy_finding_bytes{recording="share.hw",program="app",class="fragmentation"}'
        values: 100000000x60
      - series: 'heapwhy_resident_bytes{recording="share.hw",program="app"}'
        values: 1000000000x60
      - series: 'heapwhy_recording_active{recording="share.hw",program="app"}'
        values: 1x60
      - series: 'heapwhy_finding_bytes{recording="small.hw",program="app",class="fragmentation"}'
        values: 20000000x60
      - series: 'heapwhy_resident_bytes{recording="small.hw",program="app"}'
        values: 30000000x60
      - series: 'heapwhy_recording_active{recording="small.hw",program="app"}'
        values: 1x60
      - series: 'heapwhy_finding_bytes{recording="finished.hw",program="app",class="fragmentation"}'
        values: 400000000x60
      - series: 'heapwhy_resident_bytes{recording="finished.hw",program="app"}'
        values: 1000000000x60
      - series: 'heapwhy_recording_active{recording="finished.hw",program="app"}'
        values: 0x60
    alert_rule_test:
      - eval_time: 20m
        alertname: HeapwhyFragmentationHigh
        exp_alerts: []
      - eval_time: 40m
        alertname: HeapwhyFragmentationHigh
        exp_alerts:
          - exp_labels: {severity: warning, recording: high.hw, program: app}
            exp_annotations:
              summary: 40% of the memory of app is fragmentation
              description: "`heapwhy sites --by pinned` names the blocks that pin it, given high.hw."

  - name: an unreadable recording is reported
    interval: 1m
    input_series:
      - series: 'heapwhy_recordings{state="unreadable"}'
        values: 0x9 2x50
    alert_rule_test:
      - eval_time: 20m
        alertname: HeapwhyRecordingUnreadable
        exp_alerts: []
      - eval_time: 30m
        alertname: HeapwhyRecordingUnreadable
        exp_alerts:
          - exp_labels: {severity: info, state: unreadable}
            exp_annotations:
              summary: heapwhy serve cannot read 2 of its recordings
              description: They can raise no alert. Its page at / says why.
