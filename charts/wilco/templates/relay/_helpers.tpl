{{- define "wilco.relay.firstPort" -}}
{{- $relay := .Values.relay -}}
{{- $nodePorts := and (eq $relay.mode "service") (eq $relay.service.type "NodePort") -}}
{{ $relay.port | default (ternary 30400 7400 $nodePorts) | int }}
{{- end -}}

{{- define "wilco.relay.entryPort" -}}
{{ sub (include "wilco.relay.firstPort" .) 1 }}
{{- end -}}

{{/* How many relays the cluster has now: 0 before the first install. */}}
{{- define "wilco.relay.present" -}}
{{- $found := lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-relay" (include "wilco.name" .)) -}}
{{ dig "spec" "replicas" 0 $found }}
{{- end -}}

{{/*
The StatefulSet's `replicas`, or nothing. A rollback replays the stored manifest, so under autoscaling that has no count.

Taking a count out of the manifest resets it to 1. With server-side apply, the hook in keep-count.yaml prevents that.
With client-side apply (Helm 3) nothing can, so the present count stays in until an upgrade finds at most two relays.
Only one then drains, as in any update.
*/}}
{{- define "wilco.relay.replicas" -}}
{{- $found := lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-relay" (include "wilco.name" .)) -}}
{{- $isServerSide := false -}}
{{- range dig "metadata" "managedFields" list $found -}}
{{- if and (eq .operation "Apply") (not .subresource) }}{{ $isServerSide = true }}{{ end -}}
{{- end -}}
{{- $wasInManifest := ne (dig "metadata" "annotations" "wilco/replicas-set-by" "chart" $found) "autoscaler" -}}
{{- $present := include "wilco.relay.present" . | int -}}
{{- if not .Values.relay.autoscaling.enabled }}{{ int .Values.relay.replicas }}
{{- else if and $wasInManifest (not $isServerSide) (gt $present 2) }}{{ $present }}
{{- end -}}
{{- end -}}

{{- define "wilco.relay.most" -}}
{{- $relay := .Values.relay -}}
{{ ternary $relay.autoscaling.maxReplicas $relay.replicas $relay.autoscaling.enabled | int }}
{{- end -}}

{{- define "wilco.relay.lastPort" -}}
{{- $before := mul (sub (include "wilco.relay.most" .) 1) .Values.relay.portsPerRelay -}}
{{ add (include "wilco.relay.firstPort" .) $before .Values.relay.workers -1 }}
{{- end -}}

{{/* Relays that this upgrade removes keep their Services until the next one, since they drain through them. */}}
{{- define "wilco.relay.serviceCount" -}}
{{ max (include "wilco.relay.most" .) (include "wilco.relay.present" .) }}
{{- end -}}

{{/* The function of wilco-relay-address that finds the players' address. */}}
{{- define "wilco.relay.addressFrom" -}}
{{- $relay := .Values.relay -}}
{{- if $relay.address }}given_host
{{- else if and (eq $relay.mode "service") (eq $relay.service.type "LoadBalancer") }}balancer_hosts
{{- else }}node_hosts
{{- end -}}
{{- end -}}

{{/* Takes (list $ PORT TARGET_PORT COUNT). */}}
{{- define "wilco.relay.serviceSpec" -}}
{{- $service := (first .).Values.relay.service -}}
{{- $port := index . 1 -}}
{{- $target := index . 2 -}}
type: {{ $service.type }}
{{- if and $service.loadBalancerClass (eq $service.type "LoadBalancer") }}
loadBalancerClass: {{ quote $service.loadBalancerClass }}
{{- end }}
ports:
  {{- range $offset := until (int (last .)) }}
  {{- range ternary (list "UDP" "TCP") (list "UDP") $service.tcp }}
  - name: {{ lower . }}-{{ $offset }}
    protocol: {{ . }}
    port: {{ add $port $offset }}
    targetPort: {{ add $target $offset }}
    {{- if eq $service.type "NodePort" }}
    nodePort: {{ add $port $offset }}
    {{- end }}
  {{- end }}
  {{- end }}
{{- end -}}
