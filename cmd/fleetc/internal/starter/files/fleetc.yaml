apiVersion: fleetc.dev/v1
kind: Config

# Commands judge a change against the published branch. With this, render also writes there, and no draft folder:
# branch: rendered

# A change that could destroy something stops, and fleetc approve adds the entries that let it through:
# allowRemovals:
#   - {cluster: staging, kind: Namespace, name: hello}
