apiVersion: fleetc.dev/v1
kind: Config

# Once the workflows publish, this makes every command read the branch that they write:
# branch: rendered

# A change that could destroy something stops, and prints the entries that approve it:
# allowRemovals:
#   - {cluster: staging, kind: Namespace, name: hello}
