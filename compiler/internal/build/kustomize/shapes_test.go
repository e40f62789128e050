package kustomize

// The templates of what is drawn. See [drawing.fill].

// A shape is a kind of object.
type shape struct {
	apiVersion, kind string
	clusterScoped    bool
	body, patch      string
	paths            []string // of scalars that it has
	patterns         []string // for the targets of replacements
	tree             string   // the path of a map or list
}

const metadata = `  ?labels:
    <key>: <text>
  ?annotations:
    ?<key>: <text>
    !config.kubernetes.io/local-config: «'true'¦'false'»
  !finalizers: [a, «b¦c¦a»]
  !creationTimestamp: «null¦¦2024-01-02T03:04:05Z»
`

const metadataPatch = `  ?labels:
    <key>: «<text>¦<text>¦<number>¦null»
    !$patch: «replace¦delete»
  ?annotations:
    ?<key>: «<text>¦<number>¦null»
    other: <text>
  !finalizers: [«b¦d», a]
`

const pod = `  template:
    ?metadata:
      labels: {app: one}
    spec:
      serviceAccountName: <name>
      !affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {}}}]}}
      !topologySpreadConstraints: [{topologyKey: a, whenUnsatisfiable: b, labelSelector: {matchLabels: {}}}]
      ?volumes:
        ?- {name: a, configMap: {name: <name>}}
        ?- {name: b, secret: {secretName: <name>}}
      !initContainers: «null¦¦[]¦[{name: a, image: web}]»
      containers:
      - name: «a¦a¦"a"¦a # or b»
        image: <image>
        ?args: [one, $(V)]
        ?envFrom: [{configMapRef: {name: <name>}}]
        ?ports:
          - {containerPort: 80«¦, protocol: TCP»}
          ?- {containerPort: «81¦81¦81¦80», protocol: UDP}
        env:
          - name: A
            value: <text>
          ?- name: «B¦B¦B¦A»
            valueFrom: {secretKeyRef: {name: <name>, key: a}}
            !other:
      ?- name: «b¦ab»
        image: <image>
`

const podPatch = `spec:
  ?replicas: «<number>¦<number>¦null¦"4"»
  !selector: {matchLabels: {<key>: <string>}}
  template:
    ?metadata:
      labels:
        <key>: <text>
    spec:
      ?volumes:
        - {name: «a¦c», «$patch: delete¦emptyDir: {}¦configMap: null¦secret: {secretName: <name>}»}
      containers:
      !- $patch: «replace¦merge¦delete»
      ?- name: «b¦c»
        image: <image>
        ?$patch: «delete¦replace»
      - name: a
        ?image: <image>
        ?args: «[two]¦[]¦null»
        ?ports:
          - {containerPort: «80¦81¦82»«¦, protocol: TCP¦, protocol: UDP», «name: a¦name: b¦$patch: delete»}
        ?env:
          !- $patch: replace
          ?- name: C
            value: <text>
          - name: «A¦A¦B»
            value: «<text>¦<number>¦null»
`

var (
	podPaths    = []string{"spec.replicas", "spec.template.spec.containers.0.image", "spec.template.spec.containers.0.env.0.value"}
	podPatterns = []string{
		"spec.template.spec.containers.[name=a].image", "spec.template.spec.containers.*.image",
		"spec.template.spec.containers.[name=^a$].env.[name=A].value", "spec.template.spec.containers.[name=b].name",
	}
)

const binding = `roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: «Role¦ClusterRole»
  name: <name>
subjects:
- kind: «ServiceAccount¦ServiceAccount¦User»
  name: <name>
  ?namespace: <ns>
?- {kind: ServiceAccount, name: <name>}
`

const rbac = "rbac.authorization.k8s.io/v1"

func simple(apiVersion, kind string, clusterScoped bool, body string) shape {
	paths := []string{"note"}
	return shape{apiVersion, kind, clusterScoped, body + "note: <text>\n", "note: «<text>¦<number>»\n", paths, paths, "metadata"}
}

// The first two are those that generators make.
var shapes = []shape{
	{
		"v1", "ConfigMap", false, "!binaryData: {bin: YQ==}\ndata:\n  ?other: <text>\n  app: <text>\n",
		"data:\n  !$patch: «replace¦delete»\n  <key>: «<text>¦<text>¦<number>¦null»\n",
		[]string{"data.app"}, []string{"data.app"}, "data",
	},
	{
		"v1", "Secret", false, "?type: a/b\n?stringData:\n  <key>: <text>\ndata: {app: YQ==}\n", "stringData:\n  <key>: <text>\n",
		[]string{"data.app"}, []string{"data.app"}, "data",
	},
	{"apps/v1", "Deployment", false, "spec:\n  replicas: <number>\n  ?selector: {matchLabels: {app: one}}\n" + pod, podPatch, podPaths, podPatterns, "spec.template"},
	{"apps/v1", "Deployment", false, "spec:\n  replicas: «1¦'1'»\n" + pod, podPatch, podPaths, podPatterns, "spec.template.spec.containers"},
	{
		"apps/v1", "StatefulSet", false, "spec:\n  replicas: 1\n  serviceName: <name>\n  ?volumeClaimTemplates: [{metadata: {name: a}}]\n" + pod,
		podPatch, podPaths, podPatterns, "spec.template",
	},
	{"example.com/v1", "Thing", false, "spec:\n  replicas: 1\n  ref: «<name>¦{name: <name>}¦[a, b]»\n" + pod, podPatch, podPaths, podPatterns, "spec.template"},
	{
		"v1", "Service", false, "spec:\n  ?selector:\n    ?app: one\n  ports:\n  - port: 80\n    ?protocol: TCP\n    targetPort: «<number>¦http»\n  ?- {port: 81}\n",
		"spec:\n  ports:\n  ?- {port: 82}\n  - port: «80¦81»\n    ?protocol: TCP\n    «targetPort: <number>¦targetPort: <text>¦$patch: delete»\n",
		[]string{"spec.ports.0.port", "spec.ports.0.targetPort"}, []string{"spec.ports.[port=80].targetPort"}, "spec.ports",
	},
	{
		"example.com/v1", "Other", false,
		"spec:\n  first: &shared\n    a: <text>\n    «on¦y¦b¦'1'»: [1]\n  second: *shared\n  ?third:\n    «<<: *shared¦<<: [*shared]¦c: *shared»\n    a: <text>\n" +
			"  ?inner: {apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: web}]}}\n  last: <text>\n",
		"spec:\n  «first¦second¦third»:\n    a: «<text>¦<number>»\n    ?b:\n      - c: <text>\n  ?inner: {spec: {containers: [{name: b}]}}\n",
		[]string{"spec.first.a", "spec.second.a", "spec.last"}, []string{"spec.second"}, "spec.first",
	},
	simple("v1", "ServiceAccount", false, ""),
	simple("v1", "ServiceAccount", false, "imagePullSecrets: [{name: <name>}]\n"),
	simple(rbac, "RoleBinding", false, binding),
	simple(rbac, "ClusterRoleBinding", true, binding),
	simple(rbac, "Role", false, "rules: [{resourceNames: [<name>, <name>]}]\n"),
	simple(rbac, "ClusterRole", true, ""),
	simple("v1", "Namespace", true, ""),
	simple("autoscaling/v2", "HorizontalPodAutoscaler", false, "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: <name>}}\n"),
	simple("apiregistration.k8s.io/v1", "APIService", true, "?spec: {service: {name: <name>«¦, namespace: <ns>»}}\n"),
	simple("apiextensions.k8s.io/v1", "CustomResourceDefinition", true, "spec: {containers: [{image: web}]}\n"),
	simple("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", true,
		"webhooks: [{name: a, clientConfig: {service: {name: <name>, namespace: <ns>}}}]\n"),
}

const configuration = `nameReference:
- kind: «ConfigMap¦Service¦Thing»
  ?version: v1
  fieldSpecs: [{path: «spec/ref¦note¦spec/last», kind: «Thing¦Other¦''»}]
?namespace:
  - {path: «spec/where¦subjects/namespace¦metadata/namespace», kind: «Thing¦RoleBinding», create: true}
?«commonLabels¦labels¦templateLabels¦commonAnnotations»:
  - {path: «spec/selector¦spec/template/metadata/labels», kind: Thing, create: «true¦false»}
?varReference:
  - path: «data¦note¦spec/last¦spec/template/metadata/labels»
?«images¦namePrefix¦nameSuffix¦replicas»:
  - {path: spec/last, kind: Other}
`

var transformers = []string{
	`kind: NamespaceTransformer
?unsetOnly: true
?setRoleBindingSubjects: «none¦allServiceAccounts¦defaultOnly»
?fieldSpecs: [{path: «metadata/name, kind: Namespace¦subjects/namespace¦note», create: true}]
`,
	"kind: «Prefix¦Suffix¦PrefixSuffix»Transformer\n?prefix: p-\nsuffix: -q\nfieldSpecs: [{path: metadata/name}«¦¦, {path: note}»]\n",
	"kind: LabelTransformer\nlabels: {<key>: <string>}\nfieldSpecs: [{path: metadata/labels«¦, create: true»}, {path: spec/selector}]\n",
	"kind: AnnotationsTransformer\nannotations: {<key>: <string>}\nfieldSpecs: [{path: metadata/annotations«¦, create: true»}]\n",
	"kind: ImageTagTransformer\nimageTag: {name: web, «newTag: '3'¦tagSuffix: -y»}\n?fieldSpecs: [{path: note}]\n",
}
