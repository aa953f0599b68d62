profile: default
app:
  version: 0.1.3
  name: bpmn
  logging: logging.yaml
  database: null
  mcp_bpmn:
    storage_mode: filesystem
