# Teaches Argo CD the health of a RenderPool:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file examples/argocd-health.yaml
data:
  resource.customizations.health.renderpool.dev_RenderPool: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "The operator has not seen this spec yet." }
    end
    local holds, message = {}, ""
    for _, condition in ipairs(status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
      if condition.type == "Ready" then
        message = condition.message
      end
    end
    if holds.Stalled then
      return { status = "Degraded", message = message }
    end
    return { status = holds.Ready and "Healthy" or "Progressing", message = message }
