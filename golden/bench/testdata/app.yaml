# One application of the benchmark fleet. NAME is replaced by its name.
apiVersion: v1
kind: Namespace
metadata:
  name: NAME
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: NAME
  labels:
    app.kubernetes.io/part-of: NAME
spec:
  replicas: 60
  selector:
    matchLabels:
      component: api
  template:
    metadata:
      labels:
        component: api
    spec:
      serviceAccountName: api
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: api
          image: images.example.com/NAME/api:3.0.1
          command: [/bin/api, --listen=:8000]
          env:
            - name: SITE
              value: none
            - name: NODE
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          envFrom:
            - configMapRef:
                name: api
          ports:
            - name: web
              containerPort: 8000
          resources:
            requests:
              cpu: 250m
              memory: 200Mi
            limits:
              memory: 400Mi
          startupProbe:
            tcpSocket:
              port: web
            failureThreshold: 30
          readinessProbe:
            httpGet:
              path: /healthz
              port: web
---
apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: NAME
spec:
  selector:
    component: api
  ports:
    - port: 80
      targetPort: web
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: api
  namespace: NAME
spec:
  rules:
    - host: NAME.example.com
      http:
        paths:
          - path: /v1
            pathType: Prefix
            backend:
              service:
                name: api
                port:
                  number: 80
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: api
  namespace: NAME
data:
  TRACING: sampled
  UPSTREAMS: |
    search.NAME.svc
    billing.NAME.svc
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: api
  namespace: NAME
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: api
  namespace: NAME
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: api
  namespace: NAME
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: api
subjects:
  - kind: ServiceAccount
    name: api
    namespace: NAME
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
  namespace: NAME
spec:
  minAvailable: 50%
  selector:
    matchLabels:
      component: api
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: limits
  namespace: NAME
spec:
  hard:
    pods: "200"
