# The namespace hello, with all that is in it, goes to staging and production.
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourcePlacement
metadata:
  name: hello
spec:
  resourceSelectors:
    - {group: "", version: v1, kind: Namespace, name: hello}
  policy:
    placementType: PickAll
    affinity:
      clusterAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          clusterSelectorTerms:
            - labelSelector:
                matchExpressions:
                  - {key: env, operator: In, values: [staging, prod]}
---
# Production runs three replicas.
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ResourceOverride
metadata:
  name: hello
  namespace: hello
spec:
  resourceSelectors:
    - {group: apps, version: v1, kind: Deployment, name: hello}
  policy:
    overrideRules:
      - clusterSelector:
          clusterSelectorTerms:
            - labelSelector:
                matchLabels: {env: prod}
        jsonPatchOverrides:
          - {op: replace, path: /spec/replicas, value: 3}
