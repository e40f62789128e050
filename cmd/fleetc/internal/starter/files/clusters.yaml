apiVersion: fleetc.dev/v1
kind: Inventory
clusters:
  - name: staging
    labels: {env: staging}
  - name: prod-eu
    labels: {env: prod, region: eu}
  - name: prod-us
    labels: {env: prod, region: us}
