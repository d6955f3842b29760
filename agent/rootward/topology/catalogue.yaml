# What Rootward knows of exporters. docs/topology.md explains each key and how to add one.
# Every pattern is a regular expression for the whole name or value.
# A metric's row is [type, signal, harmful direction, title], then perhaps the finding it supports.

# Targets that pass on series about others, and targets that are monitoring of any sort.
collectors: (.*[-_/])?(otelcol|(otel|opentelemetry)-(collector|agent|gateway)|pushgateway|kube-state-metrics|kubelet|cadvisor|telegraf|alloy|vmagent|envoy-stats)([-_].*)?
exporters: (.*[-_/])?exporter([-_].*)?|.+-metrics
# Label values that name nobody.
unnamed: unknown|unknown_service.*|none|<none>|PassthroughCluster|BlackHoleCluster|InboundPassthroughCluster.*

# Where a series says these, unless its exporter's rule gives other labels.
namespace: [k8s_namespace_name, namespace, kubernetes_namespace]
node: [k8s_node_name, node, node_name, kubernetes_node]
zone: [label_topology_kubernetes_io_zone, topology_kubernetes_io_zone, cloud_availability_zone, availability_zone, az, zone]
version: [service_version, app_version, app_kubernetes_io_version, version, container_image_tag, image, revision, pod_template_hash]
incidental: [endpoint, metrics_path, prometheus]

# Rules for the series of any exporter, after its own.
subjects:
- when: {client: .+}
  about: {client: service}
  callee: {server: address}
- when: {source_workload: .+}
  about: {source_workload: workload}
  callee: {destination_workload: workload}
- about: {destination_workload: workload}
  namespace: [destination_workload_namespace, namespace]
# What its textfile collector passes on.
- when: {__name__: node_.*, job: .*node.exporter.*}
  about: {node: node, instance: node}

# By label, the values that mean failure, in any letter case. The first label pattern that fits counts.
failures:
  # OpenTelemetry's server errors, and RESOURCE_EXHAUSTED as the twin of HTTP's 429.
  (.*grpc.*|rpc_response)_(code|status): 2|4|8|12|13|14|15|5\d\d|unknown|deadline_?exceeded|resource_?exhausted|unimplemented|internal|unavailable|data_?loss|.*(error|timeout).*
  # Envoy reports 0 when no response was sent.
  response_code: 0|5\d\d|5xx|429
  classification: failure
  failed: "true"
  rcode: servfail|refused
  level: error|fatal|critical
  reason: oomkilled|crashloopbackoff
  error(_type)?: (?!(false|none)$).+
  (.*_)?(code|status|outcome|result|class): 5(\d\d|xx)?|429|(?!client).*(error|fail|timeout).*|internal|unavailable|deadline_?exceeded|resource_?exhausted
# A request that the client got wrong is no failure, whatever its other labels say.
client_errors:
  (.*grpc.*|rpc_response)_(code|status): 3|5|6|9|11|16|invalid_?argument|not_?found|already_?exists|failed_?precondition|out_?of_?range|unauthenticated
  (.*_)?(code|status)|error_type: 4(?!29)\d\d

known:
- exporter: Prometheus, targets
  source: https://prometheus.io/docs/concepts/jobs_instances/
  names: up|scrape_duration_seconds
  subjects:
  - when: {job: kubelet}
    about: {node: node, instance: node}
  - when: {pod: "(.*exporter.*)?"}
    about: {instance: target}
  metrics:
    up: [gauge, resource, down, Target is up, down]
    scrape_duration_seconds: [gauge, waiting, up, Time to scrape]

- exporter: Prometheus
  source: https://prometheus.io/docs/concepts/jobs_instances/
  names: scrape_.*|ALERTS.*
  metrics:
    scrape_(samples|series|sample_limit|timeout|body_size).*: [gauge, bookkeeping, any, Scrape statistics]
    ALERTS(_FOR_STATE)?: [gauge, alert, any, Alert is active]

- exporter: Sloth
  source: https://github.com/slok/sloth/tree/main/pkg/common/conventions
  names: slo:.*|sloth_slo_info
  subjects:
  - about: {sloth_service: hint}
  metrics:
    .*: [gauge, rule, any, SLO recording rule]

- exporter: Pyrra
  source: https://github.com/pyrra-dev/pyrra/blob/main/slo/rules.go
  names: .*:(burnrate|increase|count|sum)(\d+[smhdwy])+|pyrra_(objective|window|availability|(requests|errors)(_total|:rate5m))
  metrics:
    .*:burnrate\w+|pyrra_.*: [gauge, rule, any, SLO recording rule]
    # Other rules are named like this too, but have no `slo` label.
    .* slo=.+: [gauge, rule, any, SLO recording rule]

- exporter: cAdvisor
  source: https://github.com/google/cadvisor/blob/master/docs/storage/prometheus.md
  names: container_.*|cadvisor_version_info|machine_(cpu_(\w*cores|sockets|books|drawers|cache_\w+)|(memory|swap)_bytes|(dimm|nvm|node|thread_siblings)_\w+|scrape_error)
  subjects:
  # OpenTelemetry has some of the same names.
  - about: {service: service, container_label_io_kubernetes_pod_name: pod, k8s_pod_name: pod, pod: pod, pod_name: pod, container_label_com_docker_compose_service: service, container_label_com_docker_swarm_service_name: service}
    pod: [container_label_io_kubernetes_pod_name, k8s_pod_name, pod, pod_name]
    namespace: [container_label_io_kubernetes_pod_namespace, k8s_namespace_name, namespace]
    node_address: [instance]
  - when: {id: '.*/docker[-/][0-9a-f]+(\.scope)?'}
    about: {name: service}
  # The root and system cgroups, which belong to no pod.
  - when: {id: '/(kubepods(\.slice)?(/[^/]*(burstable|besteffort)[^/]*)?|(system|user)\.slice(/.*)?|init\.scope|docker)?'}
    about: {node: node, instance: node}
    keeps: [id]
  - when: {__name__: machine_.*|cadvisor_.*|container_scrape_error}
    about: {node: node, instance: node}
  incidental: [id, name]
  metrics:
    container_cpu_cfs_throttled_periods_total: [counter, resource, up, CPU periods throttled, cpu_throttling]
    container_cpu_cfs_throttled_seconds_total: [counter, resource, up, Time throttled, cpu_throttling]
    container_cpu_cfs_(periods|burst_periods|burst_seconds)_total: [counter, resource, up, CPU quota in use]
    container_cpu_(usage|user|system)_seconds_total: [counter, resource, up, CPU in use, saturation]
    container_cpu_schedstat_\w+_total: [counter, resource, up, CPU scheduling]
    container_cpu_load_(d_)?average_10s: [gauge, resource, up, Load average, saturation]
    container_pressure_(cpu|io|memory)_\w+_seconds_total: [counter, resource, up, Time stalled for a resource, saturation]
    container_oom_events_total: [counter, resource, up, Out-of-memory kills, oom_kill]
    container_memory_(working_set_bytes|usage_bytes|rss): [gauge, resource, up, Memory in use, saturation]
    container_(memory|hugetlb)_failcnt|container_memory_events_\w+_total: [counter, resource, up, Memory limit reached, saturation]
    container_memory_(failures|pgscan|pgsteal|workingset_refault_\w+)_total: [counter, resource, up, Page faults and reclaim]
    container_memory_(cache|swap|mapped_file|kernel_usage|numa_pages|(max_usage|total_\w+|file_\w+|anon_\w+|bandwidth\w*)_bytes): [gauge, resource, up, Memory by use]
    container_(hugetlb_\w+|referenced|llc_occupancy)_bytes: [gauge, resource, up, Memory by use]
    container_fs_(inodes_free|inodes_total|limit_bytes): [gauge, resource, down, Room on disk]
    container_fs_usage_bytes: [gauge, resource, up, Disk space in use, saturation]
    container_fs_io_current: [gauge, resource, up, Disk operations in progress]
    container_fs_\w+_seconds_total: [counter, resource, up, Disk time, saturation]
    container_(fs_\w+|blkio_device_usage)_total: [counter, resource, up, Disk reads and writes]
    container_network_(receive|transmit)_(errors|packets_dropped)_total: [counter, resource, up, Packets lost, network]
    container_network_(receive|transmit)_(bytes|packets)_total: [counter, volume, any, Network traffic]
    container_network_(tcp|udp)6?_usage_total|container_sockets: [gauge, waiting, up, Sockets]
    container_network_advance_tcp_stats_total: [gauge, other, any, TCP statistics]
    container_(processes|threads|tasks_state): [gauge, waiting, up, Processes and threads]
    container_file_descriptors: [gauge, waiting, up, Open files]
    container_accelerator_(duty_cycle|memory_\w+): [gauge, resource, up, Accelerator in use]
    container_perf_\w*events_total: [counter, resource, any, Processor events]
    container_health_state: [gauge, resource, down, Health check passes, down]
    container_(spec_\w+|threads_max|ulimits_soft): [gauge, other, down, Container limit, config_change]
    container_(last_seen|(start|creation)_time_seconds): [gauge, clock, any, Container timestamps]
    (container|machine)_scrape_error|container_(perf_\w+_ratio|memory_migrate): [gauge, bookkeeping, any, Collection details]
    cadvisor_version_info: [gauge, info, any, cAdvisor version]
    machine_\w+: [gauge, other, down, Node capacity]

- exporter: kubelet
  source: https://github.com/kubernetes/kubernetes/tree/master/pkg/kubelet
  names: kubelet_.*|prober_probe_.*
  subjects:
  - about: {persistentvolumeclaim: attachment, pod: pod, node: node, instance: node}
    pod: [pod]
    node_address: [instance]
  incidental: [pod_uid, uid]
  metrics:
    kubelet_volume_stats_(used_bytes|inodes_used): [gauge, resource, up, Volume space in use, saturation]
    kubelet_volume_stats_(available_bytes|inodes_free): [gauge, resource, down, Room on the volume, saturation]
    kubelet_volume_stats_(capacity_bytes|inodes): [gauge, resource, down, Volume size]
    prober_probe_total result=failed: [counter, errors, up, Failed probes, down]
    prober_probe_total: [counter, other, any, Probes]
    prober_probe_duration_seconds: [histogram, waiting, up, Time to answer a probe]

- exporter: kube-state-metrics, pods
  source: https://github.com/kubernetes/kube-state-metrics/blob/main/docs/metrics/workload/pod-metrics.md
  names: kube_pod_.*
  subjects:
  - about: {pod: pod}
    pod: [pod]
    node_address: [host_ip]
    owner: {created_by_kind: created_by_name, owner_kind: owner_name}
  incidental: [uid, container_id, image_id, image_spec, pod_ip]
  metrics:
    kube_pod_(init_)?container_status_restarts_total: [counter, resource, up, Container restarts, crash_loop]
    kube_pod_\w+_reason reason=OOMKilled: [gauge, resource, up, Killed for lack of memory, oom_kill]
    kube_pod_\w+_reason reason=CrashLoopBackOff: [gauge, resource, up, Container is crash-looping, crash_loop]
    kube_pod_\w+_reason reason=Error|ContainerCannotRun|StartError: [gauge, resource, up, Container crashed, crash_loop]
    kube_pod_\w+_reason reason=.*Image.*: [gauge, resource, up, Image cannot be pulled, rollout]
    kube_pod_\w+_reason reason=.+Error|Evicted|NodeLost|DeadlineExceeded: [gauge, resource, up, Pod cannot run, down]
    kube_pod_\w+_reason: [gauge, other, any, Pod is starting or ending]
    kube_pod_status_(ready|scheduled) condition=false|unknown: [gauge, resource, up, Pod is not ready, down]
    kube_pod_(status_(ready|scheduled)|container_status_(ready|running)): [gauge, resource, down, Pod is ready, down]
    kube_pod_status_phase phase=Running: [gauge, resource, down, Pod is running, down]
    kube_pod_status_phase phase=Failed|Unknown: [gauge, resource, up, Pod has failed, down]
    kube_pod_status_phase phase=Succeeded: [gauge, other, any, Pod has finished]
    kube_pod_(status_(phase|unschedulable)|container_status_(waiting|terminated)): [gauge, resource, up, Pod is not running]
    kube_pod_(init_container_status_(waiting|running|terminated|ready)|\w+_exitcode): [gauge, other, any, Container state]
    kube_pod_\w*(resource_(limit|request)|overhead)\w*: [gauge, other, down, Requests and limits, config_change]
    kube_pod_(created|\w+_(time|timestamp|started)): [gauge, clock, any, Pod timestamps]
    kube_pod_\w+: [gauge, info, any, Pod details]

- exporter: kube-state-metrics, nodes
  source: https://github.com/kubernetes/kube-state-metrics/blob/main/docs/metrics/cluster/node-metrics.md
  names: kube_node_.*
  subjects:
  - about: {node: node}
    node_address: [internal_ip]
  incidental: [container]
  metrics:
    kube_node_status_condition condition=Ready status=true: [gauge, resource, down, Node is ready, down]
    kube_node_status_condition condition=Ready: [gauge, resource, up, Node is not ready, down]
    kube_node_status_condition condition=NetworkUnavailable status=true: [gauge, resource, up, Node has no network, network]
    kube_node_status_condition condition=.*Pressure status=true: [gauge, resource, up, Node is under pressure, saturation]
    kube_node_status_condition: [gauge, other, any, Node condition]
    kube_node_spec_(unschedulable|taint): [gauge, other, up, Node is cordoned or tainted]
    kube_node_(status_(capacity|allocatable)|volumes)\w*: [gauge, other, down, Node capacity]
    kube_node_(created|deletion_timestamp): [gauge, clock, any, Node timestamps]
    kube_node_\w+: [gauge, info, any, Node details]

- exporter: kube-state-metrics, workloads
  source: https://github.com/kubernetes/kube-state-metrics/tree/main/docs/metrics/workload
  names: kube_(deployment|statefulset|daemonset|replicaset|job|cronjob|horizontalpodautoscaler|hpa)_.*
  subjects:
  - about: {deployment: workload, statefulset: workload, daemonset: workload, cronjob: workload, replicaset: replicaset, job_name: job, horizontalpodautoscaler: autoscaler, hpa: autoscaler}
    <<: &no_pod {pod: [], node: [], version: []}
    owner: {owner_kind: owner_name, scaletargetref_kind: scaletargetref_name}
  incidental: [container]
  metrics:
    kube_\w+_(info|labels|annotations|owner|revision|policy|strategy|constraint): [gauge, info, any, Workload details]
    kube_\w+_(created|time|timestamp): [gauge, clock, any, Workload timestamps]
    kube_(deployment|statefulset|daemonset)_status_(replicas|number)_(available|ready): [gauge, resource, down, Replicas available, down]
    kube_(deployment|daemonset)_status_(replicas|number)_unavailable: [gauge, resource, up, Replicas unavailable, down]
    kube_deployment_status_condition condition=Available status=true: [gauge, resource, down, Deployment is available, down]
    kube_deployment_status_condition condition=Available: [gauge, resource, up, Deployment is unavailable, down]
    kube_deployment_status_condition condition=Progressing status=false: [gauge, resource, up, Rollout is stuck, rollout]
    kube_(deployment|statefulset|daemonset)_\w+_generation: [gauge, other, up, Changes to the spec, rollout]
    kube_\w+_status_(replicas_updated|updated_number_scheduled): [gauge, other, down, Replicas up to date, rollout]
    kube_(deployment_spec|statefulset)_replicas: [gauge, other, down, Replicas wanted, config_change]
    kube_(horizontalpodautoscaler|hpa)_spec_\w+: [gauge, other, any, Autoscaler setting, config_change]
    kube_(horizontalpodautoscaler|hpa)_status_\w+_replicas: [gauge, other, any, Replicas by the autoscaler]
    kube_job_failed condition=true: [gauge, errors, up, Job has failed]
    kube_job_status_failed: [gauge, errors, up, Failed pods of the job]
    kube_(cron)?job_status_active: [gauge, other, up, Job is running]
    kube_cronjob_metadata_resource_version: [gauge, bookkeeping, any, Object version]
    # A ReplicaSet's pods are here too, since every rollout empties one.
    kube_\w+: [gauge, other, any, Workload state]

- exporter: kube-state-metrics, other objects
  source: https://github.com/kubernetes/kube-state-metrics/tree/main/docs/metrics
  names: kube_(?!state_metrics_|apiserver_|router_).*
  subjects:
  # On other objects, `service` and `endpoint` are the scrape target's.
  - {when: {__name__: kube_service_.*}, about: {service: attachment}, <<: *no_pod}
  - {when: {__name__: kube_endpoint_.*}, about: {endpoint: attachment}, <<: *no_pod}
  # No workload is named like an `instance`, which leaves all other objects out.
  - about: {configmap: attachment, secret: attachment, persistentvolumeclaim: attachment, poddisruptionbudget: attachment, ingress: attachment, endpointslice: attachment, instance: hint}
    <<: *no_pod
  incidental: [container]
  metrics:
    kube_(configmap|secret)_metadata_resource_version: [gauge, other, any, Configuration version, config_change]
    kube_persistentvolumeclaim_status_phase phase=Pending|Lost: [gauge, resource, up, Volume is not bound]
    kube_persistentvolumeclaim_(status_phase|resource_requests_storage_bytes): [gauge, other, any, Volume claim]
    kube_\w+_(info|labels|annotations|owner|type): [gauge, info, any, Object details]
    kube_\w+_(created|time|timestamp(_seconds)?): [gauge, clock, any, Object timestamps]
    kube_\w+: [gauge, bookkeeping, any, Object state]

- exporter: Istio
  source: https://istio.io/latest/docs/reference/config/metrics/
  names: istio_(request|response|tcp).*
  subjects:
  - when: {reporter: destination}
    about: &destination {destination_workload: workload, destination_service: address, destination_service_name: address}
    namespace: [destination_workload_namespace, namespace]
    version: [destination_version, destination_canonical_revision]
    caller: {source_workload: workload}
    peer_namespace: [source_workload_namespace]
  - about: {source_workload: workload}
    namespace: [source_workload_namespace, namespace]
    callee: *destination
    peer_namespace: [destination_workload_namespace, destination_service_namespace]
  incidental: [container, source_app, destination_app, source_version, source_principal, destination_principal, source_canonical_service, destination_canonical_service, source_canonical_revision]
  metrics:
    istio_requests_total: [counter, load, any, Requests]
    istio_request_duration_milliseconds: [histogram, latency, up, Request time]
    istio_(request|response)_bytes: [histogram, volume, any, Body size]
    istio_(request|response)_messages_total: [counter, volume, any, gRPC messages]
    istio_tcp_(sent|received)_bytes_total: [counter, volume, any, TCP traffic]
    istio_tcp_connections_(opened|closed)_total: [counter, volume, any, Connections opened or closed]

- exporter: Linkerd
  source: https://linkerd.io/2/reference/proxy-metrics/
  names: (route_|control_)?(request_total|response_total|response_latency_ms)|tcp_((open|close|read_bytes|write_bytes)_total|open_connections)|(in|out)bound_(tcp_errors|(http|tcp)_authz_\w+)_total
  subjects:
  - when: {direction: outbound}
    about: &meshed {deployment: workload, statefulset: workload, daemonset: workload, k8s_job: job, pod: pod}
    callee: {dst_deployment: workload, dst_statefulset: workload, dst_daemonset: workload, dst_service: address, authority: address, dst: address}
    peer_namespace: [dst_namespace]
  - when: {direction: inbound|outbound}
    about: *meshed
  # Applications have these names too, and mean the same by them.
  metrics:
    (route_)?(request|response)_total: [counter, load, any, Requests]
    (route_)?response_latency_ms: [histogram, latency, up, Request time]
    control_(request|response)_total addr=.+: [counter, bookkeeping, any, Calls to the control plane]
    control_response_latency_ms addr=.+: [histogram, bookkeeping, any, Calls to the control plane]
    tcp_open_connections: [gauge, waiting, up, Connections]
    tcp_close_total classification=failure: [counter, errors, up, Connections that failed]
    tcp_(open|close)_total: [counter, volume, any, Connections opened or closed]
    tcp_(read|write)_bytes_total: [counter, volume, any, TCP traffic]
    (in|out)bound_(tcp_errors|\w+_deny)_total: [counter, errors, up, Refused by the proxy]
    inbound_\w+_allow_total: [counter, volume, any, Allowed by the proxy]

- exporter: Linkerd, routes
  source: https://linkerd.io/2/reference/proxy-metrics/
  names: outbound_(http|grpc)_route_.*|inbound_(http|grpc)_(requests_total|statuses_total|(request|response)_(duration_seconds|frame_size_bytes))
  subjects:
  - when: {parent_kind: Service, __name__: outbound_.*}
    about: *meshed
    callee: {backend_name: address, parent_name: address}
    peer_namespace: [backend_namespace, parent_namespace]
  metrics:
    \w+_(requests|statuses)_total: [counter, load, any, Requests]
    \w+_duration_seconds: [histogram, latency, up, Request time]
    \w+_frame_size_bytes: [histogram, volume, any, Frame size]

- exporter: Envoy, clusters
  source: https://www.envoyproxy.io/docs/envoy/latest/configuration/upstream/cluster_manager/cluster_stats
  names: envoy_cluster_(?!manager_).*
  subjects:
  # A sidecar's clusters for its own pod, its control plane and its statistics are no callees.
  # A name with slashes is a route's.
  - when: {envoy_cluster_name: &upstream '(?!inbound\W|(.*[-_])?[xs]ds([-_].*)?$|prometheus_stats$|agent$)[^/]+'}
    callee: {envoy_cluster_name: address}
  - when: {cluster_name: *upstream, envoy_cluster_name: ""}
    callee: {cluster_name: address}
  milliseconds: \w+_rq_time
  metrics:
    envoy_cluster_(\w+_)?upstream_rq_time: [histogram, latency, up, Request time]
    envoy_cluster_upstream_cx_connect_ms: [histogram, latency, up, Time to connect]
    envoy_cluster_upstream_r[qs]_(headers|body)_(size|count): [histogram, volume, any, Message size]
    envoy_cluster_(upstream_(cx_length_ms|rq_per_cx|rq_timeout_budget_\w*percent_used)|update_duration): [histogram, other, any, Connection and timeout use]
    envoy_cluster_(\w+_)?upstream_rq_5(xx|\d\d): [counter, errors, up, Failed requests]
    envoy_cluster_(\w+_)?upstream_rq(_total|_completed|_\d?xx|_\d+)?: [counter, load, any, Requests]
    envoy_cluster_upstream_rq_pending_active: [gauge, waiting, up, Requests waiting for a connection, pool_exhausted]
    envoy_cluster_upstream_(rq|cx)_active: [gauge, waiting, up, Open requests or connections]
    envoy_cluster_(upstream_cx_[rt]x_bytes_buffered|http2_(streams_active|pending_send_bytes)): [gauge, waiting, up, Held in buffers]
    envoy_cluster_upstream_(cx|cx_pool|rq_pending)_overflow: [counter, errors, up, Refused by the circuit breaker, pool_exhausted]
    envoy_cluster_upstream_rq_retry(_\w+)?: [counter, errors, up, Retries, retry_storm]
    envoy_cluster_upstream_cx_connect_(fail|timeout|attempts_exceeded): [counter, errors, up, Failures to connect]
    envoy_cluster_(upstream_cx_none_healthy|lb_healthy_panic): [counter, errors, up, No healthy host, down]
    envoy_cluster_upstream_rq_((per_try_)?timeout|max_duration_reached): [counter, errors, up, Timeouts]
    envoy_cluster_upstream_(rq_([rt]x_reset|cancelled|maintenance_mode|pending_failure_eject)|cx_(protocol_error|\w+_with_active_rq)): [counter, errors, up, Requests cut off]
    envoy_cluster_upstream_cx_[rt]x_bytes_total: [counter, volume, any, Traffic]
    envoy_cluster_upstream_(cx_(\w*total|destroy\w*|idle_timeout|close_notify|max_\w+)|rq_pending_total): [counter, volume, any, Connections opened or closed]
    envoy_cluster_upstream_flow_control_\w+_total: [counter, waiting, up, Back pressure]
    envoy_cluster_(membership|health_check)_healthy: [gauge, resource, down, Healthy hosts, down]
    envoy_cluster_membership_(total|degraded|excluded): [gauge, other, any, Hosts]
    envoy_cluster_health_check_\w*failure: [counter, errors, up, Failed health checks, down]
    envoy_cluster_outlier_detection_ejections_active: [gauge, errors, up, Hosts ejected]
    envoy_cluster_outlier_detection_ejections_\w+: [counter, errors, up, Ejections]
    envoy_cluster_circuit_breakers_\w+_open: [gauge, waiting, up, Circuit breaker is open, pool_exhausted]
    envoy_cluster_circuit_breakers_\w*remaining_\w+: [gauge, waiting, down, Room in the circuit breaker, pool_exhausted]
    envoy_cluster_(version|warming_state|max_host_weight|lb_subsets_(active|single_\w+)|(ring_hash|maglev)_lb_\w+): [gauge, bookkeeping, any, Discovery and balancing]
    envoy_cluster_((update|lb|assignment|health_check)_\w+|membership_change|config_reload): [counter, bookkeeping, any, Discovery and balancing]

- exporter: Envoy, listeners
  source: https://www.envoyproxy.io/docs/envoy/latest/configuration/http/http_conn_man/stats
  names: envoy_.*
  milliseconds: \w+_rq_time
  metrics:
    envoy_http_downstream_rq_time: [histogram, latency, up, Request time]
    envoy_\w+_(downstream_cx_length|initialization_time)_ms: [histogram, other, any, Connection or start-up time]
    envoy_(listener_)?http_downstream_rq_5xx: [counter, errors, up, Failed requests]
    envoy_(listener_)?http_downstream_rq(_total|_completed|_\d?xx)?: [counter, load, any, Requests]
    envoy_\w+_downstream_(rq|cx)_(\w+_)?active|envoy_server_(total|parent)_connections: [gauge, waiting, up, Open requests or connections]
    envoy_\w+_downstream_cx_[rt]x_bytes_buffered: [gauge, waiting, up, Held in buffers]
    envoy_http_downstream_(rq_(\w*timeout|[rt]x_reset|overload_close|max_duration_reached)|cx_(protocol_error|\w+_active_rq)): [counter, errors, up, Requests cut off]
    envoy_\w+_downstream_(\w+_total|cx_(destroy\w*|idle_timeout|drain_close)): [counter, volume, any, Connections and traffic]
    envoy_server_live: [gauge, resource, down, Server is live, down]
    envoy_server_memory_(allocated|heap_size|physical_size): [gauge, resource, up, Memory in use, saturation]
    envoy_server_(uptime|days_until_first_cert_expiring): [gauge, clock, any, Uptime or time to expiry]
    envoy_(server_(state|version|concurrency|hot_restart_epoch)|listener_manager_total_\w+|cluster_manager_\w+_clusters): [gauge, other, any, Server state]
    envoy_(listener_manager_listener|cluster_manager_cluster)_(added|modified|removed): [counter, other, up, Configuration changes, config_change]

- exporter: ingress-nginx
  source: https://github.com/kubernetes/ingress-nginx/blob/main/docs/user-guide/monitoring.md
  names: nginx_ingress_controller_.*
  subjects:
  # On a request, `service` and `namespace` are the backend's.
  - when: {ingress: '[^-].*', status: .+}
    about: {controller_pod: pod}
    pod: [controller_pod]
    namespace: [controller_namespace]
    callee: {service: address}
    peer_namespace: [namespace]
  - about: {controller_pod: pod}
    pod: [controller_pod]
    namespace: [controller_namespace]
  metrics:
    nginx_ingress_controller_requests: [counter, load, any, Requests]
    nginx_ingress_controller_\w+_(duration|latency)_seconds: [histogram, latency, up, Request time]
    nginx_ingress_controller_(request_size|response_size|bytes_sent): [histogram, volume, any, Message size]
    nginx_ingress_controller_nginx_process_(connections|num_procs|virtual_memory_bytes): [gauge, waiting, up, Connections and workers]
    nginx_ingress_controller_nginx_process_cpu_seconds_total: [counter, resource, up, CPU in use, saturation]
    nginx_ingress_controller_nginx_process_resident_memory_bytes: [gauge, resource, up, Memory in use, saturation]
    nginx_ingress_controller_nginx_process_\w+_total: [counter, volume, any, Connections and traffic]
    nginx_ingress_controller_success: [counter, other, up, Reloads, config_change]
    nginx_ingress_controller_config_hash: [gauge, other, any, Configuration version, config_change]
    nginx_ingress_controller_config_last_reload_successful: [gauge, errors, down, Last reload worked, config_change]
    nginx_ingress_controller_\w+_(time|timestamp)_seconds: [gauge, clock, any, Controller timestamps]
    nginx_ingress_controller_\w+_info: [gauge, info, any, Controller details]
    nginx_ingress_controller_check_success: [counter, bookkeeping, any, Admission checks]
    nginx_ingress_controller_admission_\w+: [gauge, bookkeeping, any, Admission checks]

- exporter: CoreDNS
  source: https://github.com/coredns/coredns/tree/master/plugin
  names: coredns_.*
  subjects:
  - about: {pod: pod}
  metrics:
    coredns_dns_(requests|responses|request_count|response_rcode_count)_total: [counter, load, any, DNS queries]
    coredns_(dns|forward|proxy)_request_duration_seconds: [histogram, latency, up, Time to answer]
    coredns_dns_(request|response)_size_bytes: [histogram, volume, any, Message size]
    coredns_(forward|proxy)_(requests|responses)_total: [counter, load, any, Forwarded queries]
    coredns_(forward|proxy)_(healthcheck_\w+|max_concurrent_rejects)_total: [counter, errors, up, Failures to forward]
    coredns_(panics|panic_count)_total: [counter, resource, up, Panics, crash_loop]
    coredns_cache_(misses|evictions)_total: [counter, resource, up, Cache misses and evictions, cache_misses]
    coredns_\w*cache_\w+_total: [counter, volume, any, Cache use]
    coredns_cache_(entries|size): [gauge, other, any, Cache entries]
    coredns_(build_info|plugin_enabled): [gauge, info, any, CoreDNS details]

- exporter: Kafka exporter
  source: https://github.com/danielqsj/kafka_exporter
  names: kafka_(consumergroup.*|topic_(partition|config).*|brokers|broker_info)
  subjects:
  - about: {consumergroup: service}
    namespace: []
    <<: *no_pod
    uses: kafka
  - stands_for: kafka
    version: []
  incidental: [container]
  metrics:
    kafka_consumergroup(_lag|_lag_sum|zookeeper_lag_zookeeper): [gauge, waiting, up, Messages waiting]
    kafka_consumergroup_members: [gauge, resource, down, Consumers, down]
    kafka_\w+_offset(_sum)?: [gauge, offset, any, Offset]
    kafka_brokers: [gauge, resource, down, Brokers, down]
    kafka_topic_partition_in_sync_replica: [gauge, resource, down, Replicas in sync]
    kafka_topic_partition_under_replicated_partition: [gauge, resource, up, Partition lacks replicas]
    kafka_topic_partition_leader(_is_preferred)?: [gauge, other, any, Partition leader]
    kafka_topic_(partitions|partition_replicas|config): [gauge, other, any, Topic setting, config_change]
    kafka_\w+_info: [gauge, info, any, Kafka details]

- exporter: OpenTelemetry service graph
  source: https://github.com/open-telemetry/opentelemetry-collector-contrib/tree/main/connector/servicegraphconnector
  names: traces_service_graph_.*
  subjects:
  - when: {client: (?!user$).+}
    about: {client: service}
    callee: {server: address}
    namespace: [client_k8s_namespace_name]
    peer_namespace: [server_k8s_namespace_name]
    <<: *no_pod
  # `user` stands for callers that are not traced, and `unknown` for such callees.
  - {about: {server: service, client: service}, namespace: [server_k8s_namespace_name], <<: *no_pod}
  incidental: [container]
  metrics:
    traces_service_graph_request(_total)?: [counter, load, any, Requests]
    traces_service_graph_request_failed(_total)?: [counter, errors, up, Failed requests]
    traces_service_graph_request_(server|client)(_seconds|_milliseconds)?: [histogram, latency, up, Request time]
    traces_service_graph_request_messaging_system(_seconds)?: [histogram, waiting, up, Time in the queue]
    traces_service_graph_(unpaired|dropped)_spans(_total)?: [counter, bookkeeping, any, Spans not paired]

- exporter: Span metrics, of the collector and of Tempo
  source: https://github.com/open-telemetry/opentelemetry-collector-contrib/tree/main/connector/spanmetricsconnector
  names: (traces_)?span_?metrics_.*|calls_total|duration_(milli)?seconds
  subjects:
  # The target's labels are the collector's.
  - when: {span_kind: (SPAN_KIND_)?(CLIENT|PRODUCER)}
    callee: &peer {peer_service: address, service_peer_name: address, server_address: address, net_peer_name: address, db_system_name: store, db_system: store}
    <<: &spans
      about: {service_name: service, service: service}
      pod: [k8s_pod_name]
      namespace: [k8s_namespace_name]
      node: [k8s_node_name]
      version: [service_version]
  - {when: {span_kind: .+}, <<: *spans}
  - {when: {__name__: .*metrics_.*}, <<: *spans}
  incidental: [collector_instance_id, container]
  metrics:
    \w+metrics_calls(_total)?|calls_total: [counter, load, any, Spans]
    \w+metrics_(duration|latency)(_seconds|_milliseconds)?: [histogram, latency, up, Span time]
    duration_(milli)?seconds span_kind=.+: [histogram, latency, up, Span time]
    \w+metrics_events(_total)?: [counter, other, up, Span events]
    \w+metrics_size_total: [counter, bookkeeping, any, Size of spans]

- exporter: OpenTelemetry, clients
  source: https://github.com/open-telemetry/semantic-conventions/tree/main/model
  names: (http|rpc)_client_.*|db_client_(operation|response)_.*|messaging_(client_operation|publish)_duration.*
  subjects:
  - callee: *peer
  suffix: (_seconds|_milliseconds|_bytes)?
  metrics:
    (http_client(_request)?|rpc_client(_call)?|db_client_operation|messaging_(client_operation|publish))_duration: [histogram, latency, up, Time of calls]
    (http|rpc)_client_((request|response)_(body_)?size|(requests|responses)_per_rpc): [histogram, volume, any, Message size]
    db_client_response_returned_rows: [histogram, volume, any, Rows returned]
    http_client_(active_requests|open_connections): [gauge, waiting, up, Open calls or connections]
    http_client_connection_duration: [histogram, other, any, Age of connections]

- exporter: OpenTelemetry, servers and pools
  source: https://github.com/open-telemetry/semantic-conventions/tree/main/model
  names: (http|rpc)_server_.*|db_client_connections?_.*|messaging_(client|process|publish|receive)_.*|dns_lookup_duration.*|(traces_)?target_info|otel_scope_info
  suffix: (_seconds|_milliseconds|_bytes)?
  metrics:
    (http_server(_request)?|rpc_server(_call)?)_duration: [histogram, latency, up, Request time]
    (http|rpc)_server_((request|response)_(body_)?size|(requests|responses)_per_rpc): [histogram, volume, any, Message size]
    http_server_active_requests: [gauge, waiting, up, Requests in progress]
    db_client_connection_count db_client_connection_state=idle: [gauge, waiting, down, Idle connections, pool_exhausted]
    db_client_connection(_count|s_usage) state=idle: [gauge, waiting, down, Idle connections, pool_exhausted]
    db_client_connection(_count|s_usage): [gauge, waiting, up, Connections in use, pool_exhausted]
    db_client_connections?_pending_requests: [gauge, waiting, up, Waiting for a connection, pool_exhausted]
    db_client_connections?_timeouts(_total)?: [counter, errors, up, Timeouts for a connection, pool_exhausted]
    db_client_connections?_wait_time: [histogram, waiting, up, Time to get a connection, pool_exhausted]
    db_client_connections?_(use|create)_time: [histogram, waiting, up, Time to use or open a connection]
    db_client_connections?_(max|limit|idle_max|idle_min): [gauge, other, down, Pool size, config_change]
    messaging_process_duration: [histogram, latency, up, Time to process a message]
    messaging_receive_duration: [histogram, other, any, Time to receive]
    messaging_(client_consumed|process|receive)_messages(_total)?: [counter, load, any, Messages consumed]
    messaging_(client_sent|client_published|publish)_messages(_total)?: [counter, load, any, Messages sent]
    dns_lookup_duration: [histogram, latency, up, Time to resolve a name]
    (traces_)?target_info|otel_scope_info: [gauge, info, any, Resource details]

- exporter: OpenTelemetry, runtimes
  source: https://github.com/open-telemetry/semantic-conventions/tree/main/model
  names: (jvm|dotnet|nodejs_eventloop|cpython_gc|process_runtime)_.*|go_(memory_(?!classes)|goroutine_|processor_|schedule_|config_).*
  suffix: (_seconds|_milliseconds|_nanoseconds|_bytes|_ratio|_percent)?(_total)?
  metrics:
    (process_runtime_)?jvm_gc_duration|process_runtime_go_gc_pause_ns: [histogram, resource, up, Garbage collection time, memory_leak]
    (dotnet|cpython)_gc_(collections|pause_time|\w+_objects)|go_memory_gc_cycles|process_runtime_go_gc_(count|pause_total_ns): [counter, resource, up, Garbage collection]
    (process_runtime_)?jvm_memory_(used|usage)(_after_last_gc)?|go_memory_used|dotnet_process_memory_working_set: [gauge, resource, up, Memory in use, saturation]
    (process_runtime_)?jvm_memory_(committed|init)|go_memory_gc_goal|dotnet_gc_last_collection_\w+_size|process_runtime_go_mem_(heap_\w+|live_objects): [gauge, resource, up, Heap size]
    (process_runtime_)?jvm_memory_limit|go_memory_limit: [gauge, resource, down, Memory limit, config_change]
    go_memory_(allocated|allocations)|dotnet_gc_heap_total_allocated: [counter, resource, up, Memory allocated]
    (jvm|dotnet_process)_cpu_time: [counter, resource, up, CPU in use, saturation]
    jvm_cpu_recent_utilization|process_runtime_jvm_cpu_utilization|nodejs_eventloop_utilization: [gauge, resource, up, CPU in use, saturation]
    jvm_thread_count|process_runtime_(jvm_threads_count|go_goroutines)|go_goroutine_count|dotnet_thread_pool_thread_count: [gauge, waiting, up, Threads or goroutines]
    dotnet_(thread_pool_queue_length|timer_count): [gauge, waiting, up, Work waiting]
    dotnet_thread_pool_work_item_count: [counter, volume, any, Work done]
    dotnet_monitor_lock_contentions: [counter, resource, up, Lock contention, lock_contention]
    dotnet_exceptions: [counter, errors, up, Exceptions]
    go_schedule_duration: [histogram, resource, up, Time waiting for a CPU, saturation]
    nodejs_eventloop_delay_(min|max|mean|stddev|p\d+): [gauge, resource, up, Event loop delay, saturation]
    nodejs_eventloop_time nodejs_eventloop_state=idle: [counter, resource, down, Event loop idle, saturation]
    nodejs_eventloop_time: [counter, resource, up, Event loop busy, saturation]
    (jvm_class|process_runtime_jvm_classes)_(un)?loaded|dotnet_jit_\w+: [counter, other, any, Code loaded or compiled]
    jvm_class_count|process_runtime_jvm_classes_current_loaded|dotnet_assembly_count: [gauge, other, any, Code in memory]
    (jvm|dotnet_process)_cpu_count|go_(processor_limit|config_gogc): [gauge, other, down, Runtime setting, config_change]

- exporter: OpenTelemetry, hosts and processes
  source: https://github.com/open-telemetry/semantic-conventions/tree/main/model
  names: system_(cpu|memory|linux|paging|disk|filesystem|network|process|processes)_.*|process_(cpu_(time|utilization)|memory_|disk_|network_io|paging_|thread_count|\w+_count|context_switches).*|(system|process)_uptime.*
  subjects:
  - when: {service_name: "", k8s_pod_name: ""}
    about: {k8s_node_name: node, host_name: hostname}
  suffix: (_seconds|_bytes|_ratio|_hertz)?(_total)?
  metrics:
    system_cpu_time state=idle: [counter, resource, down, CPU idle, saturation]
    system_cpu_time cpu_mode=idle: [counter, resource, down, CPU idle, saturation]
    (system|process)_cpu_time: [counter, resource, up, CPU in use, saturation]
    system_(cpu|memory|paging|filesystem)_(usage|utilization) state=idle|free: [gauge, resource, down, Room left, saturation]
    system_cpu_utilization cpu_mode=idle: [gauge, resource, down, CPU idle, saturation]
    system_memory_(usage|utilization) system_memory_state=free: [gauge, resource, down, Free memory, saturation]
    system_paging_(usage|utilization) system_paging_state=free: [gauge, resource, down, Free swap, saturation]
    system_filesystem_(usage|utilization) system_filesystem_state=free: [gauge, resource, down, Room on disk, saturation]
    (system|process)_cpu_utilization|system_cpu_(usage|load_average_\d+m): [gauge, resource, up, CPU in use, saturation]
    (system_(memory|paging)|process_memory)_(usage|utilization): [gauge, resource, up, Memory in use, saturation]
    system_(linux_memory|memory_linux)_available: [gauge, resource, down, Memory available, saturation]
    system_filesystem_(inodes_)?(usage|utilization): [gauge, resource, up, Disk space in use, saturation]
    (system|process)_paging_(faults|operations): [counter, resource, up, Page faults and swapping]
    system_disk_(io_time|operation_time|weighted_io_time): [counter, resource, up, Disk time, saturation]
    (system|process)_disk_(io|operations|merged): [counter, resource, up, Disk reads and writes]
    system_network_(errors|dropped|packet_dropped): [counter, resource, up, Packets lost, network]
    (system|process)_network_(io|packets|packet_count): [counter, volume, any, Network traffic]
    system_network_(connections|connection_count): [gauge, waiting, up, Connections]
    system_process(es)?_count|process_(thread_count|memory_virtual): [gauge, waiting, up, Processes and threads]
    process_((open|unix)_file_descriptor|windows_handle)_count: [gauge, waiting, up, Open files]
    process_context_switches|system_process(es)?_created: [counter, resource, up, Context switches and forks]
    system_(cpu_(\w*count|frequency)|(memory|disk|filesystem|process)_limit): [gauge, other, down, Capacity]
    (system|process)_uptime: [gauge, clock, any, Uptime]

- exporter: OpenTelemetry, Kubernetes
  source: https://github.com/open-telemetry/opentelemetry-collector-contrib/tree/main/receiver
  names: (k8s|container)_.*
  subjects:
  - about: {k8s_deployment_name: workload, k8s_statefulset_name: workload, k8s_daemonset_name: workload, k8s_cronjob_name: workload, k8s_pod_name: pod, k8s_replicaset_name: replicaset, k8s_job_name: job, k8s_hpa_name: autoscaler, k8s_node_name: node}
    pod: [k8s_pod_name]
    namespace: [k8s_namespace_name]
    node: [k8s_node_name]
    version: [service_version, container_image_tag]
    owner: {k8s_hpa_scaletargetref_kind: k8s_hpa_scaletargetref_name}
  incidental: [container_id, k8s_pod_uid, k8s_node_uid, k8s_replicaset_uid, k8s_job_uid]
  suffix: (_seconds|_bytes|_ratio)?(_total)?
  metrics:
    (container|k8s_\w+)_cpu_time: [counter, resource, up, CPU in use, saturation]
    (container|k8s_(?!hpa)\w+)_cpu_(usage|\w*utilization): [gauge, resource, up, CPU in use, saturation]
    (container|k8s_\w+)_memory_(usage|rss|working_set|\w*utilization): [gauge, resource, up, Memory in use, saturation]
    (container|k8s(_\w+)?)_(memory|filesystem|volume)_(available|inodes?_free): [gauge, resource, down, Room left, saturation]
    (container|k8s(_\w+)?)_(filesystem|volume|ephemeral_storage)_(usage|inodes?_used): [gauge, resource, up, Disk space in use, saturation]
    (container|k8s(_\w+)?)_(filesystem|volume)_(capacity|inodes|inode_count): [gauge, resource, down, Disk size]
    (container|k8s_\w+)_(memory_)?paging_faults: [counter, resource, up, Page faults]
    (container|k8s_\w+)_memory_(major_)?page_faults: [gauge, resource, up, Page faults so far]
    container_disk_io: [counter, resource, up, Disk reads and writes]
    (container|k8s_\w+)_network_io: [counter, volume, any, Network traffic]
    k8s_\w+_network_errors: [counter, resource, up, Packets lost, network]
    k8s_container_(restarts|restart_count): [gauge, resource, up, Container restarts, crash_loop]
    k8s_container_status_reason k8s_container_status_reason=OOMKilled: [gauge, resource, up, Killed for lack of memory, oom_kill]
    k8s_container_status_reason k8s_container_status_reason=CrashLoopBackOff|Error: [gauge, resource, up, Container is crash-looping, crash_loop]
    k8s_(container|node_condition)_ready: [gauge, resource, down, Is ready, down]
    k8s_node_condition_\w+_pressure: [gauge, resource, up, Node is under pressure, saturation]
    k8s_(deployment|statefulset|daemonset)_(pod_|node_)?(available|ready)(_pods|_nodes)?: [gauge, resource, down, Replicas available, down]
    k8s_(deployment|statefulset)_(pod_)?desired(_pods)?: [gauge, other, down, Replicas wanted, config_change]
    k8s_(container|pod)_\w+_(limit|request)(_current|_desired)?: [gauge, other, down, Requests and limits, config_change]
    k8s_job_(failed_pods|pod_failed): [gauge, errors, up, Failed pods of the job]
    # The conventions make these gauges, and the kubeletstats receiver counters.
    (container|k8s_\w+)_uptime: [any, clock, any, Uptime]
    k8s_(namespace|resource_?quota|persistentvolume\w*|replication_?controller|service)_\w+: [gauge, bookkeeping, any, Object state]
    k8s_((statefulset|daemonset|replicaset|job|cronjob|hpa)_\w+|(pod|container)_(phase|status_\w+)|node_(condition|\w*allocatable)\w*): [gauge, other, any, Object state]

- exporter: Micrometer, clients
  source: https://github.com/spring-projects/spring-framework/blob/main/framework-docs/modules/ROOT/pages/integration/observability.adoc
  names: http_client_requests_.*|lettuce_command_.*
  subjects:
  - callee: {client_name: address, clientName: address, remote: address}
  incidental: [local]
  metrics:
    http_client_requests_(milli)?seconds|lettuce_command_(completion|firstresponse)_(milli)?seconds: [histogram, latency, up, Time of calls]
    http_client_requests_active_seconds\w*: [gauge, waiting, up, Calls in progress]

- exporter: Micrometer
  source: https://github.com/micrometer-metrics/micrometer/tree/main/micrometer-core/src/main/java/io/micrometer/core/instrument/binder
  names: (http_server_requests|jvm|tomcat|executor|spring|tasks_scheduled|hikaricp|jdbc_connections|logback|log4j2|process_(cpu_usage|cpu_time|files)|system_load_average|kafka_(consumer|producer))(_.*)?|cache_(gets|puts|evictions)_total|disk_(free|total)_bytes|application_(ready|started)_time_seconds
  metrics:
    http_server_requests_(milli)?seconds|tomcat_(global|servlet)_request_seconds: [histogram, latency, up, Request time]
    # A long task timer looks like a summary, but its count and sum are of the tasks now running.
    (http_server_requests|spring_\w+|tasks_scheduled_execution)_active_seconds\w*: [gauge, waiting, up, Requests in progress]
    spring_(kafka|rabbitmq)_listener_seconds: [histogram, latency, up, Time to process a message]
    spring_(kafka_template|data_repository_invocations|cloud_gateway_requests)_seconds: [histogram, latency, up, Time of calls]
    kafka_consumer_(fetch_manager_)?records_lag(_max|_avg)?: [gauge, waiting, up, Messages waiting]
    kafka_producer_record_(error|retry)_total: [counter, errors, up, Failures to send]
    jvm_gc_(pause|concurrent_phase_time)_seconds: [histogram, resource, up, Garbage collection time, memory_leak]
    jvm_gc_overhead(_percent)?: [gauge, resource, up, Share of time in garbage collection, memory_leak]
    jvm_gc_memory_(allocated|promoted)_bytes_total: [counter, resource, up, Memory allocated]
    jvm_(gc_live_data_size_bytes|memory_usage_after_gc(_percent)?): [gauge, resource, up, Memory in use after collection, memory_leak]
    jvm_(memory_max|gc_max_data_size)_bytes: [gauge, resource, down, Memory limit, config_change]
    jvm_buffer_(count_buffers|memory_used_bytes|total_capacity_bytes): [gauge, resource, up, Buffer memory]
    jvm_threads_(live|daemon|peak|states)(_threads)?: [gauge, waiting, up, Threads]
    jvm_threads_deadlocked\w*: [gauge, resource, up, Deadlocked threads, lock_contention]
    jvm_threads_started_threads_total: [counter, waiting, up, Threads started]
    jvm_classes_loaded_classes: [gauge, other, any, Code in memory]
    jvm_(classes_\w+|compilation_time_ms)_total: [counter, other, any, Code loaded or compiled]
    jvm_info: [gauge, info, any, JVM version]
    process_cpu_usage|system_load_average_1m: [gauge, resource, up, CPU in use, saturation]
    process_cpu_time_ns_total: [counter, resource, up, CPU in use, saturation]
    process_files_open(_files)?: [gauge, waiting, up, Open files]
    disk_(free|total)_bytes: [gauge, resource, down, Room on disk]
    hikaricp_connections_pending: [gauge, waiting, up, Waiting for a connection, pool_exhausted]
    (hikaricp|jdbc)_connections_active: [gauge, waiting, up, Connections in use, pool_exhausted]
    (hikaricp|jdbc)_connections_idle: [gauge, waiting, down, Idle connections, pool_exhausted]
    hikaricp_connections_timeout(_total)?: [counter, errors, up, Timeouts for a connection, pool_exhausted]
    hikaricp_connections_acquire(_seconds)?: [histogram, waiting, up, Time to get a connection, pool_exhausted]
    hikaricp_connections_(usage|creation)(_seconds)?: [histogram, waiting, up, Time to use or open a connection]
    hikaricp_connections|tomcat_connections_(keepalive_)?current(_connections)?: [gauge, waiting, up, Connections]
    (tomcat_threads_busy|executor_active)(_threads)?: [gauge, waiting, up, Busy threads, pool_exhausted]
    (tomcat_threads_current|executor_pool_size)(_threads)?: [gauge, waiting, up, Threads]
    executor_queued(_tasks)?: [gauge, waiting, up, Tasks waiting, pool_exhausted]
    executor_queue_remaining(_tasks)?: [gauge, waiting, down, Room in the queue, pool_exhausted]
    (executor|executor_idle|tasks_scheduled_execution)_seconds: [histogram, waiting, up, Time of tasks]
    (hikaricp|jdbc)_connections_(max|min)|tomcat_\w+_config_max\w*|executor_pool_(core|max)(_threads)?|process_files_max(_files)?: [gauge, other, down, Pool size or limit, config_change]
    tomcat_((global|servlet)_error|sessions_rejected_sessions)_total: [counter, errors, up, Failed requests]
    (tomcat_(global|sessions|cache)_\w+|executor_completed_tasks)_total: [counter, volume, any, Work done]
    tomcat_sessions_active_current(_sessions)?: [gauge, waiting, up, Sessions]
    tomcat_\w+_max_(seconds|sessions)|application_\w+: [gauge, other, any, Peak or start-up time]
    (logback|log4j2)_events(_total)? level=error|fatal: [counter, errors, up, Errors logged]
    (logback|log4j2)_events(_total)?: [counter, volume, any, Lines logged]
    cache_gets_total result=miss: [counter, resource, up, Cache misses, cache_misses]
    cache_evictions_total: [counter, resource, up, Cache evictions]
    cache_(gets|puts)_total: [counter, volume, any, Cache use]

- exporter: Resilience4j
  source: https://github.com/resilience4j/resilience4j/tree/master/resilience4j-micrometer
  names: resilience4j_.*
  metrics:
    resilience4j_circuitbreaker_state state=open|half_open|forced_open: [gauge, errors, up, Circuit breaker is open]
    resilience4j_circuitbreaker_failure_rate: [gauge, errors, up, Share of calls that fail]
    resilience4j_circuitbreaker_slow_call(s|_rate): [gauge, latency, up, Slow calls]
    resilience4j_circuitbreaker_(state|\w*buffered_calls): [gauge, other, any, Circuit breaker state]
    resilience4j_circuitbreaker_calls_seconds kind=failed: [histogram, errors, up, Failed calls]
    resilience4j_circuitbreaker_calls_seconds: [histogram, latency, up, Time of calls]
    resilience4j_retry_calls_total kind=.*_with_retry: [counter, errors, up, Retries, retry_storm]
    resilience4j_\w+_calls_total kind=failed.*|timeout|not_permitted: [counter, errors, up, Failed calls]
    resilience4j_\w+_calls_total: [counter, volume, any, Calls]
    resilience4j_(bulkhead|ratelimiter)_available_\w+: [gauge, waiting, down, Permits left, pool_exhausted]
    resilience4j_(bulkhead_queue_depth|ratelimiter_waiting_threads): [gauge, waiting, up, Calls waiting, pool_exhausted]

- exporter: gRPC interceptors
  source: https://github.com/grpc-ecosystem/go-grpc-prometheus
  names: grpc_(server|client)_.*
  metrics:
    grpc_(server|client)_(started|handled)_total: [counter, load, any, Calls]
    grpc_(server|client)_handling_seconds: [histogram, latency, up, Time of calls]
    grpc_(server|client)_msg_(received|sent)_total: [counter, volume, any, gRPC messages]

- exporter: Telegraf, Kubernetes
  source: https://github.com/influxdata/telegraf/tree/master/plugins/inputs
  names: kubernetes_(node|pod|system_container|deployment|statefulset|daemonset|configmap|persistentvolume|persistentvolumeclaim|service|endpoints?|ingress)_.*
  subjects:
  # `host` is where Telegraf runs.
  - about: {pod_name: pod, deployment_name: workload, statefulset_name: workload, daemonset_name: workload, configmap_name: attachment, pvc_name: attachment, pv_name: attachment, service_name: attachment, endpoint_name: attachment, ingress_name: attachment, node_name: node}
    pod: [pod_name]
  incidental: [host]
  metrics:
    kubernetes_\w+_cpu_usage_core_nanoseconds: [counter, resource, up, CPU in use, saturation]
    kubernetes_\w+_cpu_usage_nanocores: [gauge, resource, up, CPU in use, saturation]
    kubernetes_\w+_memory_(usage|working_set|rss)_bytes: [gauge, resource, up, Memory in use, saturation]
    kubernetes_\w+_page_faults: [counter, resource, up, Page faults]
    kubernetes_\w+_network_[rt]x_bytes: [counter, volume, any, Network traffic]
    kubernetes_\w+_network_[rt]x_errors: [counter, resource, up, Packets lost, network]
    kubernetes_\w+_used_bytes: [gauge, resource, up, Disk space in use, saturation]
    kubernetes_\w+_(available|capacity)_bytes: [gauge, resource, down, Room left]
    kubernetes_pod_container_restarts_total: [counter, resource, up, Container restarts, crash_loop]
    kubernetes_pod_container_resource_\w+: [gauge, other, down, Requests and limits, config_change]
    kubernetes_\w+_(replicas|number)_(available|ready): [gauge, resource, down, Replicas available, down]
    kubernetes_\w+_(replicas|number)_unavailable: [gauge, resource, up, Replicas unavailable, down]
    kubernetes_(statefulset|daemonset)_\w*generation: [gauge, other, up, Changes to the spec, rollout]
    kubernetes_\w+_(created|last_transition_time): [gauge, clock, any, Object timestamps]
    kubernetes_(\w+_(replicas\w*|number_\w*scheduled|state_code|phase_type)|node_(capacity|allocatable)_\w+): [gauge, other, any, Object state]
    kubernetes_(service|endpoints?|ingress)_(generation|\w*port|ready|tls): [gauge, bookkeeping, any, Object state]

# Only the names whose ending misleads about their type.
- exporter: Telegraf, hosts
  source: https://github.com/influxdata/telegraf/tree/master/plugins/inputs
  names: cpu_time_(user|system|idle|active|nice|iowait|irq|softirq|steal|guest|guest_nice)|diskio_((merged_)?(reads|writes)|(read|write)_bytes|(read|write|io|weighted_io)_time)|net_((bytes|packets)_(sent|recv)|(err|drop)_(in|out)|tcp_retranssegs)|(mem(_(swap|high|low|huge_pages|vmalloc))?|disk(_inodes)?)_total
  metrics:
    cpu_time_idle: [counter, resource, down, CPU idle, saturation]
    cpu_time_\w+: [counter, resource, up, CPU in use, saturation]
    diskio_\w+_time: [counter, resource, up, Disk time, saturation]
    diskio_\w+: [counter, resource, up, Disk reads and writes]
    net_(bytes|packets)_\w+: [counter, volume, any, Network traffic]
    net_\w+: [counter, resource, up, Packets lost, network]
    \w+_total: [gauge, resource, down, Capacity]

# Each value is a statistic of one period, so a sum or a count is a gauge.
- exporter: CloudWatch exporter and YACE
  source: https://github.com/prometheus/cloudwatch_exporter
  names: aws_(?!\w+_(milli)?seconds_sum$)\w+_(sum|sample_count|average|minimum|maximum|p\d[\d_]*|info)
  subjects:
  - about: {
      dbinstance_identifier: service, dimension_DBInstanceIdentifier: service, dbcluster_identifier: service, dimension_DBClusterIdentifier: service,
      cache_cluster_id: service, dimension_CacheClusterId: service, function_name: service, dimension_FunctionName: service,
      queue_name: service, dimension_QueueName: service, table_name: service, dimension_TableName: service,
      service_name: service, dimension_ServiceName: service, api_name: service, dimension_ApiName: service,
      bucket_name: service, dimension_BucketName: service, target_group: service, dimension_TargetGroup: service,
      load_balancer: service, dimension_LoadBalancer: service, load_balancer_name: service, dimension_LoadBalancerName: service,
      instance_id: node, dimension_InstanceId: node}
    namespace: []
    <<: *no_pod
  metrics:
    aws_\w+_info: [gauge, info, any, Resource tags]
    aws_\w+(latency|response_time|duration)_sample_count: [gauge, load, any, Requests]
    aws_\w+_sample_count: [gauge, bookkeeping, any, Data points]
    aws_\w+4_?xx\w+: [gauge, volume, any, Client errors]
    aws_\w+(5_?xx|error|fail|throttle|rejected|un_?healthy|spillover)\w+: [gauge, errors, up, Failures]
    aws_\w+healthy_?host\w+: [gauge, resource, down, Healthy hosts, down]
    aws_\w+(latency|response_time|duration)_\w+: [gauge, latency, up, Response time]
    aws_\w+(_free|_balance)\w+: [gauge, resource, down, Room left, saturation]
    aws_\w+(utilization|memory_usage|swap_usage|iops|evictions|deadlocks|cache_misses)_\w+: [gauge, resource, up, Resource in use, saturation]
    aws_\w+(queue_(depth|length)|_approximate|_lag|_age|connections|active_connection|concurrent)_\w+: [gauge, waiting, up, Backlog or connections]
    aws_\w+(request_count|requests|invocations|httpcode|apigateway_count|_of_messages)_\w+: [gauge, load, any, Requests]
    aws_\w+(bytes|throughput|network|consumed)_\w+: [gauge, volume, any, Traffic]
    aws_\w+: [gauge, other, any, CloudWatch metric]

- exporter: Prometheus client libraries
  source: https://github.com/prometheus/client_golang and client_python
  names: >-
    (?x: go_(goroutines|threads|(memstats|gc|sched|memory_classes|cpu_classes|sync_mutex|godebug|cgo|sql)_\w+)
    | process_(cpu_seconds_total|(open|max)_fds|(resident|virtual)_memory_\w+|start_time_seconds|network_\w+_bytes_total)
    | python_gc_\w+ | promhttp_\w+ )
  metrics:
    process_cpu_seconds_total: [counter, resource, up, CPU, saturation]
    process_resident_memory_bytes: [gauge, resource, up, Memory]
    # Each waiting thread reserves a stack.
    process_virtual_memory_bytes: [gauge, waiting, up, Virtual memory]
    process_open_fds: [gauge, waiting, up, Open files and sockets]
    process_(max_fds|virtual_memory_max_bytes): [gauge, resource, down, Process limit, config_change]
    process_network_(receive|transmit)_bytes_total: [counter, volume, any, Network traffic]
    process_start_time_seconds: [gauge, clock, any, Start time]
    promhttp_\w+_total: [counter, bookkeeping, any, Scrapes served]
    promhttp_metric_handler_requests_in_flight: [gauge, bookkeeping, any, Scrapes in progress]
    python_gc_\w+_total: [counter, resource, up, Garbage collection]
    go_(sched_)?goroutines(_goroutines)?: [gauge, waiting, up, Goroutines]
    go_(memstats_stack_\w+|memory_classes_\w+_stacks_bytes): [gauge, waiting, up, Stack memory]
    go_threads: [gauge, waiting, up, Threads]
    go_(gc_duration|gc_pauses|sched_pauses_\w+)_seconds: [histogram, resource, up, Garbage collection pauses]
    go_sched_latencies_seconds: [histogram, resource, up, Wait for a CPU, saturation]
    go_gc_heap_(allocs|frees)_by_size_bytes: [histogram, resource, up, Allocation sizes]
    go_(gc_gogc_percent|gc_gomemlimit_bytes|sched_gomaxprocs_threads): [gauge, resource, down, Runtime limit, config_change]
    go_memstats_last_gc_time_seconds: [gauge, clock, any, Last garbage collection]
    go_(memstats|gc_heap)_\w+_total: [counter, resource, up, Allocations]
    go_memstats_gc_cpu_fraction: [gauge, resource, up, CPU for garbage collection, memory_leak]
    go_(memstats|memory_classes|gc_heap|gc_scan|gc_stack)_\w*(bytes|objects): [gauge, resource, up, Go memory]
    go_gc_cycles_\w+_total: [counter, resource, up, Garbage collections]
    go_cpu_classes_idle_cpu_seconds_total: [counter, resource, down, CPU idle]
    go_cpu_classes_\w+_total: [counter, resource, up, CPU]
    go_sync_mutex_wait_total_seconds_total: [counter, resource, up, Wait for locks, lock_contention]
    go_sql_(stats_)?(max_open_connections|connections_max_open): [gauge, waiting, down, Pool limit, config_change]
    go_sql_(stats_)?(idle_connections|connections_idle): [gauge, waiting, down, Idle connections]
    go_sql_(stats_)?((open|in_use)_connections|connections_(open|in_use)): [gauge, waiting, up, Pool connections]
    go_sql_wait_(count|duration_seconds)_total: [counter, waiting, up, Waits for a connection, pool_exhausted]

- exporter: Language runtimes
  source: https://github.com/prometheus/client_golang and client_python
  names: (go|python)_info
  subjects:
  # Their `version` is the language's.
  - version: []
  metrics:
    (go|python)_info: [gauge, info, any, Language version]

- exporter: Exporters' own scraping
  source: https://prometheus.io/docs/instrumenting/writing_exporters/
  names: (node|pg|postgres|mysqld?|redis)_exporter_\w+|(node|pg)_scrape_collector_\w+|node_textfile_\w+|redis_(target_scrape|last_key_groups_scrape)_\w+
  subjects:
  - version: []
  metrics:
    \w+_build_info: [gauge, info, any, Exporter version]
    redis_exporter_scrape_duration_seconds: [histogram, bookkeeping, any, Scrape time]
    \w+_total: [counter, bookkeeping, any, Scrapes]
    \w+: [gauge, bookkeeping, any, Last scrape]

- exporter: Build information
  source: https://github.com/prometheus/common/tree/main/version
  names: (\w+_)?build_info
  metrics:
    (\w+_)?build_info: [gauge, info, any, Version]

- exporter: node-exporter
  source: https://github.com/prometheus/node_exporter
  # Each collector by name, since Node.js applications and others also begin names with `node_`.
  names: >-
    (?x: node_( load(1|5|15) | (boot_time|time|time_zone_offset)_seconds | (context_switches|forks|intr|interrupts)_total
    | cpu_((guest_)?seconds_total|\w+_throttles_total|(\w+_)?info|isolated|online|(scaling_)?frequency_\w*hertz|scaling_governor)
    | memory_([A-Z]|numa_)\w+ | os_(info|version|support_end_\w+) | procs_(running|blocked) | disk_(info|(io|ata|discard|discarded|discards|flush|read|reads|write|writes|written|filesystem|device_mapper)_\w+)
    | network_((receive|transmit|carrier|iface|address|route|supported|advertised)\w*|up|info|flags|dormant|device_id|mtu_bytes|speed_bytes|name_assign_type|net_dev_group|protocol_type)
    | processes_(max_\w+|pids|state|threads(_state)?) | tcp_connection_states | udp_queues | thermal_zone_temp | kernel_hung_tasks_total
    | (arp|bcache|bcachefs|bonding|btrfs|buddyinfo|cgroups|cooling_device|dmi|drbd|drm|edac|entropy|ethtool|fibrechannel|filefd|filesystem
      |hwmon|infiniband|ipvs|ksmd|lnstat|logind|md|mountstats|netstat|nf_conntrack|nfs|nfsd|ntp|nvme|pcidevice|perf|power_supply|pressure|qdisc|rapl
      |schedstat|selinux|slabinfo|sockstat|softirqs|softnet|supervisord|swap|sysctl|systemd|tape|time_clocksource|timex|uname|vmstat|watchdog|wifi|xfrm|xfs|zfs|zoneinfo)_\w+ ))
  subjects:
  # The NUMA collectors number their memory banks in `node`.
  - when: {node: \d+}
    about: {service: service, kubernetes_node: node, instance: node}
    node: [kubernetes_node]
    node_address: [instance]
    version: []
  - about: {service: service, node: node, kubernetes_node: node, nodename: hostname, instance: node}
    node_address: [instance]
    version: []
  incidental: [container]
  metrics:
    node_\w+_info|node_(os|systemd)_version|node_cpu_scaling_governor: [gauge, info, any, Node details]
    node_supervisord_start_time_seconds: [counter, clock, any, Clock]
    node_\w*time_seconds|node_os_support_end_\w+|node_systemd_timer_last_trigger_seconds: [gauge, clock, any, Clock]
    node_timex_\w+_total|node_(fibrechannel_seconds_since_last_reset|mountstats_nfs_age_seconds)_total: [counter, clock, any, Clock]
    node_(timex|ntp|time_zone)_\w+|node_watchdog_timeleft_seconds: [gauge, clock, any, Clock adjustment]

    node_cpu_seconds_total mode=idle: [counter, resource, down, CPU idle, saturation]
    node_cpu_seconds_total mode=iowait: [counter, resource, up, CPU waiting for disk, saturation]
    node_cpu_seconds_total mode=steal: [counter, resource, up, CPU taken by the hypervisor, saturation]
    node_cpu_(guest_)?seconds_total|node_schedstat_running_seconds_total: [counter, resource, up, CPU, saturation]
    node_cpu_\w+_throttles_total: [counter, resource, up, CPU slowed by heat, cpu_throttling]
    node_cpu_\w+_hertz: [gauge, resource, down, CPU frequency]
    node_load(1|5|15): [gauge, resource, up, Load average, saturation]
    node_procs_running: [gauge, resource, up, Runnable processes, saturation]
    node_procs_blocked: [gauge, resource, up, Processes waiting for I/O, saturation]
    node_schedstat_waiting_seconds_total: [counter, resource, up, Wait for a CPU, saturation]
    node_pressure_(cpu|irq)_\w+_total: [counter, resource, up, CPU pressure, saturation]
    node_pressure_memory_\w+_total: [counter, resource, up, Memory pressure, saturation]
    node_pressure_io_\w+_total: [counter, resource, up, I/O pressure, saturation]
    node_(context_switches|schedstat_timeslices)_total: [counter, resource, up, Context switches]
    node_(intr|interrupts|softirqs(_functions)?)_total: [counter, resource, up, Interrupts]
    node_forks_total: [counter, resource, up, Processes started]
    node_kernel_hung_tasks_total: [counter, resource, up, Hung tasks]
    node_processes_(pids|state|threads(_state)?): [gauge, waiting, up, Processes and threads]
    node_filefd_allocated: [gauge, resource, up, Open files]
    node_(filefd_maximum|processes_max_\w+|nf_conntrack_entries_limit): [gauge, resource, down, Kernel limit, config_change]
    node_entropy_available_bits: [gauge, resource, down, Entropy]

    node_memory_MemAvailable_bytes: [gauge, resource, down, Memory available, saturation]
    node_memory_(Mem|Swap)(Free|Total)_bytes: [gauge, resource, down, Memory or swap free]
    node_memory_(Cached|Buffers|SReclaimable|(Active|Inactive)_file)_bytes: [gauge, resource, any, Page cache]
    node_memory_(Dirty|Writeback)_bytes: [gauge, resource, up, Memory yet to be written]
    node_memory_\w+_total: [counter, resource, any, NUMA allocations]
    node_memory_\w+: [gauge, resource, any, Memory]
    node_vmstat_oom_kill: [counter, resource, up, Out-of-memory kills, oom_kill]
    node_vmstat_pg(maj)?fault: [counter, resource, up, Page faults]
    node_vmstat_pswp(in|out): [counter, resource, up, Swapping, saturation]
    node_vmstat_nr_(?!dirtied|written|vmscan|foll_pin)\w+|node_vmstat_workingset_nodes: [gauge, resource, any, Memory pages]
    node_vmstat_\w+: [counter, resource, up, Paging]

    node_disk_io_time_seconds_total: [counter, resource, up, Disk busy, saturation]
    node_disk_io_time_weighted_seconds_total: [counter, resource, up, Disk queue, saturation]
    node_disk_io_now: [gauge, resource, up, Disk operations in progress, saturation]
    node_disk_\w+_time_seconds_total: [counter, resource, up, Time in disk operations]
    node_disk_(read|written)_bytes_total: [counter, resource, up, Disk traffic]
    node_disk_\w+_total: [counter, resource, up, Disk operations]
    node_filesystem_(avail|free)_bytes: [gauge, resource, down, Disk space free, saturation]
    node_filesystem_files_free: [gauge, resource, down, Inodes free, saturation]
    node_filesystem_(size_bytes|files): [gauge, resource, down, Filesystem size]
    node_filesystem_(readonly|device_error): [gauge, resource, up, Filesystem is read-only or failing]
    node_md_disks state=failed: [gauge, resource, up, Failed RAID disks]
    node_md_degraded: [gauge, resource, up, Missing RAID disks]
    node_edac_\w+_total: [counter, resource, up, Memory errors]
    node_(hwmon_temp_celsius|thermal_zone_temp): [gauge, resource, up, Temperature]
    node_nfs_rpc_retransmissions_total: [counter, resource, up, NFS retransmissions, network]

    node_network_(receive|transmit)_(bytes|packets|multicast|compressed)_total: [counter, volume, any, Network traffic]
    node_network_(receive|transmit)_\w+_total: [counter, resource, up, Packets dropped or damaged, network]
    node_network_carrier_\w*changes_total: [counter, resource, up, Link changes, network]
    node_network_(up|carrier|speed_bytes)|node_bonding_active: [gauge, resource, down, Network link, network]
    node_(softnet_(dropped|times_squeezed|flow_limit_count)|qdisc_(drops|overlimits))_total: [counter, resource, up, Packets dropped or put off, network]
    node_(softnet_processed|qdisc_(bytes|packets)|ipvs_\w+)_total: [counter, volume, any, Network traffic]
    node_(softnet_backlog_len|qdisc_(backlog|current_queue_length)|udp_queues): [gauge, waiting, up, Packets queued]
    node_nf_conntrack_entries: [gauge, resource, up, Tracked connections, saturation]
    # These count up, but the exporter calls them gauges.
    node_nf_conntrack_stat_(drop|early_drop|insert_failed): [gauge, resource, up, Connections not tracked, network]
    node_systemd_socket_refused_connections_total: [gauge, errors, up, Connections refused]
    node_sockstat_\w+_mem(_bytes|ory)?: [gauge, resource, up, Socket memory]
    node_sockstat_\w+|node_tcp_connection_states|node_ipvs_backend_connections_\w+: [gauge, waiting, up, Sockets]
    node_netstat_(Tcp|MPTcpExt_MP)_?CurrEstab: [gauge, waiting, up, TCP connections]
    node_netstat_(Ip_(Forwarding|DefaultTTL)|Tcp_(Rto\w+|MaxConn)): [gauge, other, any, Network setting, config_change]
    node_netstat_Tcp\w*(Retrans|Timeouts|OFOQueue)\w*: [counter, resource, up, TCP retransmissions, network]
    node_netstat_TcpExt_(Listen\w+|Syncookies\w+): [counter, resource, up, Listen queue overflows, saturation]
    node_netstat_Tcp_(OutRsts|EstabResets|AttemptFails): [counter, errors, up, TCP resets]
    node_netstat_\w*(Err|Drop|Discard|Fail|NoPorts)\w*: [counter, resource, up, Packets dropped or damaged, network]
    node_netstat_Tcp_(Active|Passive)Opens: [counter, volume, any, TCP connections opened]
    node_netstat_\w+(Segs|Octets|Datagrams|Msgs|Pkts|Receives|Delivers|Requests): [counter, volume, any, Network traffic]
    node_netstat_\w+: [counter, other, any, Network events]

    node_systemd_unit_state state=failed: [gauge, resource, up, Failed units, down]
    node_systemd_service_restart_total: [counter, resource, up, Unit restarts, crash_loop]
    node_zfs_\w*(hits|misses|nread|nwritten|reads|writes)|node_zfs_(zil|dmu_tx|arc_evict)_\w+|node_zfs_arc_memory_\w+_count: [counter, resource, any, ZFS activity]
    node_zfs_\w*size|node_zfs_dbuf_dbuf_cache_count: [gauge, resource, any, ZFS cache]
    node_zfs_zpool_state: [gauge, other, any, ZFS pool state]
    # Untyped, and named by the driver.
    node_(zfs|ethtool)_\w+: [any, other, any, Driver statistic]
    node_sysctl_\w+: [gauge, other, any, Kernel setting]
    node_\w+_total: [counter, other, any, Kernel or hardware activity]
    node_\w+: [gauge, other, any, Kernel or hardware state]

- exporter: Postgres exporter
  source: https://github.com/prometheus-community/postgres_exporter
  # Users' own queries also give `pg_` names. Those left out are what applications call their clients'.
  names: pg_(?!pool_|client_|query_)\w+
  subjects:
  - about: {server: address}
    stands_for: postgres
    caller: {application_name: hint, usename: hint}
    version: []
  incidental: [container, datid]
  milliseconds: pg_stat_database_\w+_time
  metrics:
    pg_up: [gauge, resource, down, Server is up, down]
    pg_static|pg_stat_wal_receiver_(\w+_tli|upstream_node): [gauge, info, any, Server details]
    pg_stat_statements_query_id: [counter, info, any, Query text]
    pg_(settings_max_connections|(database|roles)_connection_limit): [gauge, resource, down, Connection limit, config_change]
    pg_settings_\w+: [gauge, other, any, Setting, config_change]
    pg_stat_\w+_stats_reset(_total)?|pg_stat_wal_receiver_\w+_time: [counter, clock, any, Time of an event]
    pg_(postmaster_start_time_seconds|stat_user_tables_last_\w+|stat_activity_autovacuum_timestamp_seconds): [gauge, clock, any, Time of an event]
    pg_(stat_database_checksum_last_failure|stat_archiver_last_archive_age|replication_last_replay_seconds|stat_replication_reply_time): [gauge, clock, any, Time of an event]
    pg_stat_wal_receiver_\w+_lsn: [counter, offset, any, Log position]
    pg_(replication_slot_slot_\w+_lsn|stat_replication_pg_current_wal_lsn_bytes|xlog_location_bytes): [gauge, offset, any, Log position]

    pg_stat_database_xact_commit: [counter, load, any, Commits]
    pg_stat_database_xact_rollback: [counter, errors, up, Rollbacks]
    pg_stat_statements_calls(_total)?: [counter, load, any, Queries]
    pg_stat_(statements_(total_time_seconds|seconds_total)|database_active_time(_seconds_total)?): [counter, latency, up, Time in queries]
    pg_stat_statements_(min|max|mean|stddev)_time_seconds: [gauge, latency, up, Query time]
    pg_stat_(database_tup_\w+|statements_rows(_total)?|user_tables_(n_tup_\w+|idx_tup_fetch)): [counter, volume, any, Rows]
    pg_stat_user_tables_seq_(scan|tup_read): [counter, volume, up, Sequential scans]
    pg_stat_user_tables_idx_scan: [counter, volume, any, Index scans]

    pg_stat_database_numbackends: [gauge, waiting, up, Connections]
    pg_stat_activity_count: [gauge, waiting, up, Sessions]
    pg_stat_activity_max_tx_duration|pg_long_running_transactions_oldest_timestamp_seconds: [gauge, latency, up, Longest transaction]
    pg_long_running_transactions: [gauge, waiting, up, Long transactions]
    pg_process_idle_seconds: [histogram, waiting, up, Idle sessions]
    pg_stat_database_sessions: [counter, volume, any, Sessions opened]
    pg_stat_database_sessions_(abandoned|fatal|killed): [counter, errors, up, Sessions lost]
    pg_stat_database_(session|idle_in_transaction)_time: [counter, waiting, up, Time in sessions]
    pg_locks_count: [gauge, resource, up, Locks held, lock_contention]
    pg_stat_database_deadlocks: [counter, resource, up, Deadlocks, lock_contention]
    pg_stat_database_conflicts(_confl_\w+)?: [counter, resource, up, Queries cancelled by recovery]
    pg_stat_database_checksum_failures: [counter, errors, up, Damaged pages]

    pg_stat_(database|statements)_(blk|block)_(read|write)_(time|time_seconds|seconds_total): [counter, resource, up, Time in disk I/O, saturation]
    pg_stat(io)?_\w+_(blks|blocks)_hit(_total)?|pg_stat_database_blks_hit: [counter, volume, any, Blocks found in the cache]
    pg_stat(io)?_\w+_(blks|blocks)_(read|written|dirtied)(_total)?: [counter, resource, up, Blocks read or written]
    pg_stat_database_temp_(files|bytes): [counter, resource, up, Temporary files]
    pg_stat_(bgwriter_checkpoint|checkpointer_)\w+: [counter, resource, up, Checkpoints]
    pg_stat_bgwriter_\w+: [counter, resource, up, Buffers written]
    pg_buffercache_summary_\w+: [gauge, resource, any, Buffer cache]
    pg_(database_size_bytes|stat_user_tables_(\w*size_bytes|n_live_tup)): [gauge, resource, up, Size of the data]
    pg_stat_user_tables_n_(dead_tup|mod_since_analyze): [gauge, resource, up, Rows awaiting vacuum]
    pg_stat_user_tables_\w+_count: [counter, resource, up, Vacuums and analyses]
    pg_stat_progress_vacuum_\w+: [gauge, resource, up, Vacuum in progress]
    pg_database_wraparound_\w+: [gauge, offset, any, Age of the oldest transaction id]
    pg_wal_(segments|size_bytes): [gauge, resource, up, Size of the log]
    pg_stat_archiver_archived_count: [counter, volume, any, Logs archived]
    pg_stat_archiver_failed_count: [counter, errors, up, Failures to archive]
    pg_replication_lag(_seconds)?|pg_(stat_replication|replication_slots)_pg_\w+_diff: [gauge, waiting, up, Replication lag]
    pg_replication_slot(s_active|_slot_is_active|_safe_wal_size_bytes): [gauge, resource, down, Replication slot]
    pg_replication_(is_replica|slot_wal_status): [gauge, other, any, Replication state]

- exporter: MySQL exporter
  source: https://github.com/prometheus/mysqld_exporter
  names: mysql_(up|version_info|transaction_isolation|(global_(status|variables)|slave_status|(info|perf)_schema|binlog|engine|galera|heartbeat|sys|mysql)_\w+)
  subjects:
  - about: {target: address}
    stands_for: mysql
    caller: {mysql_user: hint, user: hint}
    version: []
  incidental: [container]
  metrics:
    mysql_up: [gauge, resource, down, Server is up, down]
    mysql_\w+_info|mysql_transaction_isolation|mysql_info_schema_table_version: [gauge, info, any, Server details]
    mysql_global_status_uptime\w*|mysql_\w+_timestamp(_seconds)?: [gauge, clock, any, Clock]
    mysql_(slave_status_\w+_pos|binlog_file_number|global_status_(innodb_(lsn_\w+|max_trx_id|redo_log_\w+_lsn)|\w+_position|wsrep_last_committed)): [gauge, offset, any, Log position]
    mysql_global_variables_max_(user_)?connections: [gauge, resource, down, Connection limit, config_change]
    mysql_(global_variables|mysql)_\w+: [gauge, other, any, Setting, config_change]

    mysql_global_status_(queries|questions|commands_total): [counter, load, any, Queries]
    mysql_global_status_slow_queries: [counter, latency, up, Slow queries]
    mysql_global_status_connection_errors_total error=max_connections: [counter, errors, up, Connections refused, pool_exhausted]
    mysql_global_status_(aborted_\w+|connection_errors_total|access_denied_errors): [counter, errors, up, Failed connections]
    mysql_global_status_max_(statement|execution)_time_exceeded: [counter, errors, up, Query timeouts]
    mysql_global_status_(connections|threads_created): [counter, volume, any, Connections opened]
    mysql_global_status_bytes_(received|sent): [counter, volume, any, Network traffic]
    mysql_global_status_(handlers_total|innodb_row_ops_total|rows_\w+): [counter, volume, any, Rows]
    mysql_global_status_(select|sort)_\w+: [counter, volume, up, Scans and sorts]
    mysql_global_status_(threads_connected|max_used_connections): [gauge, waiting, up, Connections]
    mysql_global_status_threads_running|mysql_engine_innodb_\w+: [gauge, waiting, up, Queries running]
    mysql_global_status_(threads_cached|threadpool_idle_threads): [gauge, waiting, down, Idle threads]
    mysql_global_status_innodb_row_lock_(current_waits|time_avg|time_max): [gauge, resource, up, Waits for locks, lock_contention]
    mysql_global_status_(innodb_row_lock_(time|waits)|table_locks_waited): [counter, resource, up, Waits for locks, lock_contention]
    mysql_global_status_innodb_deadlocks: [counter, resource, up, Deadlocks, lock_contention]
    mysql_global_status_innodb_(buffer_pool_wait_free|log_waits): [counter, resource, up, Waits for a buffer, saturation]
    mysql_global_status_\w+_(read|write)_requests|mysql_global_status_table_locks_immediate: [counter, volume, any, Requests to the engine]
    mysql_global_status_innodb_\w+_pending_\w+: [gauge, resource, up, Disk operations in progress, saturation]
    mysql_global_status_(innodb_(data_\w+|buffer_pool_read\w+|pages_\w+|dblwr_\w+|log_writes|os_log_\w+)|key_(reads|writes)|buffer_pool_page_changes_total): [counter, resource, up, Disk I/O]
    mysql_global_status_created_tmp_\w+: [counter, resource, up, Temporary tables]
    mysql_global_status_(opened_\w+|table_open_cache_(misses|overflows)|qcache_lowmem_prunes): [counter, resource, up, Cache misses]
    mysql_global_status_(open_\w+|innodb_num_open_files|prepared_stmt_count): [gauge, resource, up, Open tables and files]
    mysql_global_status_(buffer_pool_\w*pages|innodb_(buffer_pool_bytes|mem)_\w+|memory_used\w*|\w*_blocks_(used|unused|not_flushed|warm)|qcache_(free_\w+|total_blocks|queries_in_cache)): [gauge, resource, any, Memory and caches]
    mysql_global_status_innodb_(history_list_length|checkpoint_age): [gauge, resource, up, Work awaiting purge or flush]
    mysql_global_status_wsrep_(ready|connected|cluster_(size|status))|mysql_(global_status_slave|slave_status_\w+)_running: [gauge, resource, down, Replication is running]
    mysql_global_status_wsrep_(local_\w+_queue\w*|flow_control_paused)|mysql_slave_status_seconds_behind_\w+: [gauge, waiting, up, Replication lag]
    mysql_global_status_(\w+_total|\w*_(hits|waits|commits|syncs)|(binlog|feature|executed)_\w+|(busy|cpu)_time|qcache_\w+|wsrep_(received|replicated)\w*): [counter, other, any, Server activity]
    # The server has hundreds more, and gives no types.
    mysql_(global|slave)_status_\w+: [any, other, any, Server status]

    mysql_info_schema_(processlist_\w+|threads\w*|\w+_concurrent_connections)|mysql_sys_current_connections: [gauge, waiting, up, Sessions]
    mysql_info_schema_table_(rows|size)|mysql_binlog_(files|size_bytes)|mysql_\w+_(used|size|current_memory)_bytes: [gauge, resource, up, Size of the data]
    mysql_info_schema_\w+_total(_ssl)?_connections: [counter, volume, any, Connections opened]
    mysql_info_schema_\w+_(access_denied|(denied|lost)_connections|rollback_transactions)_total: [counter, errors, up, Failed connections and rollbacks]
    mysql_info_schema_innodb_metrics_lock_\w+_total: [counter, resource, up, Waits for locks, lock_contention]
    mysql_info_schema_innodb_metrics_lock_\w+: [gauge, resource, up, Waits for locks, lock_contention]
    mysql_info_schema_query_response_time_seconds|mysql_perf_schema_events_statements_latency: [histogram, latency, up, Query time]
    mysql_perf_schema_events_statements(_sum)?_total|mysql_sys_statements_total: [counter, load, any, Queries]
    mysql_perf_schema_events_statements_(seconds_total|sum_timer_wait)|mysql_sys_statement_latency: [counter, latency, up, Time in queries]
    mysql_perf_schema_events_statements_(errors_total|sum_errors): [counter, errors, up, Failed queries]
    mysql_perf_schema_\w*lock_(time|waits)\w*: [counter, resource, up, Waits for locks, lock_contention]
    mysql_perf_schema_events_statements_\w+: [counter, volume, any, Work done by queries]
    mysql_perf_schema_(\w+_waits\w*_total|file_\w+): [counter, resource, up, Waits and disk I/O]

- exporter: Redis exporter
  source: https://github.com/oliver006/redis_exporter
  # Those left out are what applications call their clients'.
  names: redis_(?!(pool|command|cache|requests?|operations?|client(?!_(recent|longest|biggest|query_buffer|output_buffer)))_)\w+
  subjects:
  # One exporter may serve many servers. Its docs then put each one's URL in `instance`.
  - when: {instance: '(redis|valkey)s?://.+'}
    about: {instance: address}
    stands_for: redis
    version: []
  - about: {target: address, addr: address}
    stands_for: redis
    version: []
  incidental: [container]
  metrics:
    redis_up: [gauge, resource, down, Server is up, down]
    redis_\w+_info|redis_process_id|redis_config_key_value: [gauge, info, any, Server details]
    redis_(uptime_in_seconds|start_time_seconds|\w+_timestamp_seconds|latency_spike_last|master_last_io_seconds_ago): [gauge, clock, any, Clock]
    redis_(\w+_offset(_bytes)?|slowlog_last_id|stream_\w+_id|cluster_\w+_epoch): [gauge, offset, any, Log position]
    redis_(config_maxclients|max_clients): [gauge, resource, down, Connection limit, config_change]
    redis_(config_maxmemory|memory_max_bytes): [gauge, resource, down, Memory limit, config_change]
    redis_config_\w+|redis_(aof|cluster)_enabled: [gauge, other, any, Setting, config_change]

    redis_commands(_processed)?_total: [counter, load, any, Commands]
    redis_commands_duration_seconds_total: [counter, latency, up, Time in commands]
    # The exporter's own commands. Redis never forgets a slow one, so it would pass for a lasting change.
    redis_latency_percentiles_usec cmd=(client|command|config|info|latency|slowlog)(\|.*)?: [histogram, bookkeeping, any, Time of the exporter's commands]
    redis_(commands_latencies|latency_percentiles)_usec: [histogram, latency, up, Command time]
    redis_(last_slow_execution|latency_spike)_duration_seconds|redis_slowlog_length: [gauge, latency, up, Slow commands]
    redis_(commands_(failed|rejected)_calls|errors|acl_access_denied_\w+)_total|redis_(total|unexpected)_error_replies: [counter, errors, up, Error replies]
    redis_rejected_connections_total: [counter, errors, up, Connections refused, pool_exhausted]
    redis_(evicted_clients|client_\w+_disconnections)_total: [counter, resource, up, Clients cut off]
    redis_connections_received_total: [counter, volume, any, Connections opened]
    redis_net_\w+_bytes_total|redis_(total|io_threaded)_(reads|writes)_processed: [counter, volume, any, Network traffic]
    redis_(keyspace_hits_total|storage_provider_read_hits): [counter, volume, any, Cache hits]
    redis_(keyspace_misses_total|storage_provider_read_misses): [counter, resource, up, Cache misses, cache_misses]
    redis_(connected|tracking|pubsub|watching)_clients: [gauge, waiting, up, Connections]
    redis_(blocked_clients|clients_in_timeout_table): [gauge, waiting, up, Blocked clients]
    redis_(stream_(length|\w+_pending|group_lag)|lazyfree_pending_objects): [gauge, waiting, up, Queue length]

    redis_cpu_\w+_seconds_total: [counter, resource, up, CPU, saturation]
    redis_evict(ed_keys|ed_scripts|ion_exceeded_time_ms)_total: [counter, resource, up, Evictions, cache_misses]
    redis_expired_(sub)?keys_total: [counter, volume, any, Keys expired]
    redis_(mem_fragmentation|allocator_(frag|rss))_(ratio|bytes): [gauge, resource, up, Memory fragmentation]
    redis_(memory|mem|allocator)_\w+|redis_client_\w+_(bytes|list|buf): [gauge, resource, up, Memory]
    redis_(db_keys\w*|keys_count|key_group_count|key_size): [gauge, resource, any, Keys]
    redis_(rdb|aof)_last_\w+_status: [gauge, resource, down, Last save worked]
    redis_(\w+_in_progress|loading_dump_file|async_loading|active_defrag_running): [gauge, resource, up, Saving or loading]
    redis_(\w+_duration_sec|latest_fork_seconds|aof_delayed_fsync): [gauge, resource, up, Time to save]
    redis_(master_link_up|connected_slaves|cluster_(state|slots_ok)): [gauge, resource, down, Replication is running]
    redis_cluster_slots_p?fail: [gauge, resource, up, Failing slots, down]
    redis_connected_slave_lag_seconds: [gauge, waiting, up, Replication lag]
    # Gauges in spite of their names. Later exporters than Debian 12's make the first a counter.
    redis_(expired_time_cap_reached|migrate_cached_sockets|rdb_saves|cluster_messages_\w+|server_threads|long_lock_waits|tile38_\w+)_total: [gauge, other, any, Server state]
    redis_(dump_payload_sanitizations|(eventloop|reply_buffer)_\w+_total): [counter, other, any, Server activity]
    redis_(aof|rdb|repl|replica|replication|slave|cluster|defrag|db|expired|module|number_of|pubsub|pubsubshard|tracking|io_threads|sentinel|stream)_\w+(?<!_total): [gauge, other, any, Server state]
