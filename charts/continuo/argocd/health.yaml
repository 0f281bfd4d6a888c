# Argo CD's health checks for Continuo's kinds, as a patch to its ConfigMap. See docs/argocd.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.continuo.dev_CdcSource: &health |
    local conditions = {}
    for _, condition in ipairs(obj.status ~= nil and obj.status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local function is(type, status)
      return conditions[type] ~= nil and conditions[type].status == status
    end

    local ready = conditions.Ready
    if ready == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "The operator has not looked at this spec yet."}
    end
    local function health(status, condition)
      return {status = status, message = condition.reason .. ": " .. condition.message}
    end

    if obj.kind == "CdcUpgrade" and (ready.reason == "Drained" or ready.reason == "WaitingForResume") then
      return health("Suspended", ready)
    elseif ready.reason == "Upgrading" or ready.reason == "Repairing" then
      return health("Progressing", ready)
    elseif is("Stalled", "True") or ready.reason == "DifferencesFound" then
      return health("Degraded", ready)
    elseif is("Continuous", "False") then
      -- Suspending a pipeline does not hide its gap.
      return health("Degraded", conditions.Continuous)
    elseif is("Ready", "True") then
      return health("Healthy", ready)
    elseif is("Reconciling", "True") then
      return health("Progressing", ready)
    end
    return health("Suspended", ready)
  resource.customizations.health.continuo.dev_CdcSink: *health
  resource.customizations.health.continuo.dev_KafkaUserAcl: *health
  resource.customizations.health.continuo.dev_CdcUpgrade: *health
  resource.customizations.health.continuo.dev_CdcSnapshot: *health
  resource.customizations.health.continuo.dev_CdcVerification: *health
