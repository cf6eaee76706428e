{{- /* What the schema cannot say, or cannot say clearly. */ -}}
{{- $relay := .Values.relay -}}
{{- $control := .Values.control -}}
{{- $onHost := eq $relay.mode "host" -}}
{{- if and (gt (int $control.replicas) 1) (not (include "wilco.usesPostgres" .)) -}}
{{- fail "control.replicas above 1 needs PostgreSQL: set control.database.url or existingSecret" -}}
{{- end -}}
{{- if and $control.database.url $control.database.existingSecret -}}
{{- fail "set control.database.url or control.database.existingSecret, not both" -}}
{{- end -}}
{{- if and $control.database.caSecret (not (include "wilco.usesPostgres" .)) -}}
{{- fail "control.database.caSecret needs PostgreSQL: set control.database.url or existingSecret" -}}
{{- end -}}
{{- if and $control.service.loadBalancerSourceRanges (ne $control.service.type "LoadBalancer") -}}
{{- fail "control.service.loadBalancerSourceRanges needs control.service.type=LoadBalancer" -}}
{{- end -}}
{{- if and .Values.tls.existingSecret .Values.tls.extraNames -}}
{{- fail "tls.extraNames is for the chart's own certificate: put the names in that of tls.existingSecret" -}}
{{- end -}}
{{- if or (lt (int $relay.replicas) 2) (lt (int $relay.autoscaling.minReplicas) 2) -}}
{{- fail "relay.replicas and relay.autoscaling.minReplicas must be 2 or more, so that an update has a relay to drain to; both fit on one node" -}}
{{- end -}}
{{- if gt (int $relay.autoscaling.minReplicas) (int $relay.autoscaling.maxReplicas) -}}
{{- fail "relay.autoscaling.minReplicas is above maxReplicas" -}}
{{- end -}}
{{- if gt (int $relay.workers) (int $relay.portsPerRelay) -}}
{{- fail "relay.workers is above relay.portsPerRelay, so two relays would need one port" -}}
{{- end -}}
{{- $first := include "wilco.relay.firstPort" . | int -}}
{{- $last := include "wilco.relay.lastPort" . | int -}}
{{- if gt $last 65535 -}}
{{- fail (printf "the last relay's port would be %d: lower relay.port" $last) -}}
{{- end -}}
{{- $lastMetrics := add $relay.metricsPort (include "wilco.relay.most" .) -1 -}}
{{- if and $onHost (le (int $relay.metricsPort) $last) (ge $lastMetrics $first) -}}
{{- fail (printf "relay.metricsPort runs into the voice ports, %d to %d" $first $last) -}}
{{- end -}}
{{- if and (not $onHost) (eq $relay.service.type "NodePort") $relay.service.loadBalancerClass -}}
{{- fail "relay.service.loadBalancerClass needs relay.service.type=LoadBalancer" -}}
{{- end -}}
{{- if and $onHost (eq $relay.service.type "NodePort") -}}
{{- fail "relay.service.type needs relay.mode=service" -}}
{{- end -}}
{{- if and $relay.xdp (not $onHost) -}}
{{- fail "relay.xdp needs relay.mode=host: it sends on the node's own interface" -}}
{{- end -}}
{{- if and $relay.service.entryAddress $onHost -}}
{{- fail "relay.service.entryAddress needs relay.mode=service; in host mode use control.settings.entry_address" -}}
{{- end -}}
{{- if and .Values.networkPolicy.enabled $onHost (not .Values.networkPolicy.nodeCIDRs) -}}
{{- fail "networkPolicy.nodeCIDRs is required in host mode, or relays could not reach control" -}}
{{- end -}}
{{- /* An update goes from the last relay to the first, waiting for each. So only relay 0 is safe as the last one ready. */ -}}
{{- $name := printf "%s-relay" (include "wilco.name" .) -}}
{{- $ready := lookup "apps/v1" "StatefulSet" .Release.Namespace $name | dig "status" "readyReplicas" 0 -}}
{{- if and $relay.requireSpare (eq (int $ready) 1) -}}
{{- $firstIsReady := false -}}
{{- range lookup "v1" "Pod" .Release.Namespace (printf "%s-0" $name) | dig "status" "conditions" list -}}
{{- if and (eq .type "Ready") (eq .status "True") }}{{ $firstIsReady = true }}{{ end -}}
{{- end -}}
{{- if not $firstIsReady -}}
{{- fail (printf "the only ready relay would have nowhere to drain to: mend %s-0 first, or set relay.requireSpare=false and interrupt its players" $name) -}}
{{- end -}}
{{- end -}}
{{- /* An upgrade that forgets the database would start control on an empty or stale one. */ -}}
{{- $running := include "wilco.control.deployed" . | fromJson -}}
{{- if and (contains "WILCO_DATABASE" (dig "spec" dict $running | toJson)) (not (include "wilco.usesPostgres" .)) -}}
{{- fail "this release is on PostgreSQL: give control.database again, or to go back to SQLite delete control's Deployment first" -}}
{{- end -}}
