# `npm run docs` writes this file from the OpenAPI document.
# ruff: noqa: E501, I001
# fmt: off

from decimal import Decimal
from typing import Any, Literal, NotRequired, TypedDict


class CreateRunTool(TypedDict):
    name: str
    description: NotRequired[str]
    effect: Literal["read", "write"]
    parameters: NotRequired[dict[str, Any]]


class Figure(TypedDict):
    text: str
    start: int
    end: int
    source: Literal["cell", "goal", "instructions", "untraced"]
    cellId: NotRequired[str]
    sourceText: NotRequired[str]


class Failure(TypedDict):
    code: str
    message: str
    line: NotRequired[int]
    traceback: NotRequired[str]
    hints: NotRequired[list[str]]


class RunUsage(TypedDict):
    inputTokens: int
    outputTokens: int
    cachedInputTokens: NotRequired[int]
    cacheWriteTokens: NotRequired[int]
    cost: NotRequired[int | Decimal]


class RunParent(TypedDict):
    runId: NotRequired[str]
    sessionId: str
    cellId: str


class RunScript(TypedDict):
    name: str
    version: int


class Withheld(TypedDict):
    code: Literal["hidden_fields", "hidden_rows", "unchecked"]
    fields: list[str]
    parts: list[str]
    message: str


class CellFact(TypedDict):
    code: Literal["list_whole", "list_scoped", "list_first"]
    operation: str
    calls: int
    rows: int


class CellFactCallFailed(TypedDict):
    code: Literal["call_failed"]
    operation: str
    errorCode: str
    status: NotRequired[int]
    argument: NotRequired[str]


class CellFactOutputCut(TypedDict):
    code: Literal["output_cut"]
    printedBytes: int


class CellFactTextWithheld(TypedDict):
    code: Literal["text_withheld"]
    operation: str
    field: str


class CellFactNumbersAsText(TypedDict):
    code: Literal["numbers_as_text"]
    field: str
    source: str


class CellFactMissingFieldTable(TypedDict):
    name: str
    columns: list[str]


class CellFactMissingField(TypedDict):
    code: Literal["missing_field"]
    field: str
    tables: list[CellFactMissingFieldTable]


class Artifact(TypedDict):
    id: str
    name: str
    mediaType: str
    size: NotRequired[int]
    summary: NotRequired[str]


class InputRequest(TypedDict):
    id: str
    kind: Literal["tool", "question", "grant"]
    name: str
    arguments: dict[str, Any]
    cellId: str
    expiresAt: str


class DoubtOriginExcerpt(TypedDict):
    before: str
    match: str
    after: str


class DoubtOrigin(TypedDict):
    kind: Literal["field", "upload", "written", "unseen"]
    operation: NotRequired[str]
    callId: NotRequired[str]
    field: NotRequired[str]
    record: NotRequired[str]
    file: NotRequired[str]
    excerpt: NotRequired[DoubtOriginExcerpt]


class Doubt(TypedDict):
    argument: str
    value: str
    origin: DoubtOrigin


class Change(TypedDict):
    callId: str
    operation: str
    arguments: dict[str, Any]
    before: NotRequired[Any]
    after: NotRequired[Any]
    status: Literal["pending", "sending", "applied", "repeated", "failed", "not_sent", "dry_run"]
    struck: NotRequired[bool]
    irreversible: NotRequired[bool]
    undoes: NotRequired[list[str]]
    doubts: NotRequired[list[Doubt]]


class Cell(TypedDict):
    id: str
    sessionId: str
    runId: NotRequired[str]
    status: Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"]
    language: str
    code: str
    stdout: str
    stderr: str
    value: Any
    valueText: NotRequired[str]
    valueColumns: NotRequired[list[str]]
    error: NotRequired[Failure]
    notices: list[str]
    facts: list[CellFact | CellFactCallFailed | CellFactOutputCut | CellFactTextWithheld | CellFactNumbersAsText | CellFactMissingField]
    artifacts: list[Artifact]
    approvalId: NotRequired[str]
    requests: NotRequired[list[InputRequest]]
    changes: list[Change]
    durationMs: int | Decimal
    withheld: NotRequired[Withheld]


class RunArtifact(TypedDict):
    id: str
    name: str
    mediaType: str
    size: NotRequired[int]
    summary: NotRequired[str]
    cellId: str


class RunChildren(TypedDict):
    id: str
    agent: str
    status: Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"]
    usage: RunUsage
    cellId: str
    goal: str


class Run(TypedDict):
    id: str
    sessionId: str
    agent: str
    subject: str
    onBehalfOf: NotRequired[str]
    goal: str
    status: Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"]
    plan: NotRequired[str]
    answer: NotRequired[str]
    output: NotRequired[Any]
    figures: list[Figure]
    error: NotRequired[Failure]
    warnings: list[str]
    warningCodes: NotRequired[list[Literal["untraced_figures", "no_second_answer", "prompt_truncated", "model_fallback", "erased"]]]
    steps: int
    usage: RunUsage
    dryRun: bool
    parent: NotRequired[RunParent]
    script: NotRequired[RunScript]
    scheduleId: NotRequired[str]
    metadata: NotRequired[dict[str, str | int | Decimal | bool]]
    createdAt: str
    endedAt: NotRequired[str]
    withheld: NotRequired[Withheld]
    cells: list[Cell]
    artifacts: list[RunArtifact]
    children: list[RunChildren]
    requests: list[InputRequest]


class RunSummary(TypedDict):
    id: str
    sessionId: str
    agent: str
    subject: str
    onBehalfOf: NotRequired[str]
    goal: str
    status: Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"]
    plan: NotRequired[str]
    answer: NotRequired[str]
    output: NotRequired[Any]
    figures: list[Figure]
    error: NotRequired[Failure]
    warnings: list[str]
    warningCodes: NotRequired[list[Literal["untraced_figures", "no_second_answer", "prompt_truncated", "model_fallback", "erased"]]]
    steps: int
    usage: RunUsage
    dryRun: bool
    parent: NotRequired[RunParent]
    script: NotRequired[RunScript]
    scheduleId: NotRequired[str]
    metadata: NotRequired[dict[str, str | int | Decimal | bool]]
    createdAt: str
    endedAt: NotRequired[str]
    withheld: NotRequired[Withheld]


class Session(TypedDict):
    id: str
    agent: str
    subject: str
    onBehalfOf: NotRequired[str]
    title: NotRequired[str]
    status: Literal["active", "ended"]
    endReason: NotRequired[str]
    metadata: NotRequired[dict[str, str | int | Decimal | bool]]
    createdAt: str
    withheld: NotRequired[Withheld]


class SessionFile(TypedDict):
    name: str
    path: str
    size: int
    sha256: str


class ApprovalChangeFailure(TypedDict):
    code: str
    message: NotRequired[str]
    status: NotRequired[int]


class ApprovalChange(TypedDict):
    callId: str
    operation: str
    arguments: dict[str, Any]
    before: NotRequired[Any]
    after: NotRequired[Any]
    status: Literal["pending", "sending", "applied", "repeated", "failed", "not_sent", "dry_run"]
    struck: NotRequired[bool]
    irreversible: NotRequired[bool]
    undoes: NotRequired[list[str]]
    doubts: NotRequired[list[Doubt]]
    failure: NotRequired[ApprovalChangeFailure]
    isRead: NotRequired[bool]
    hiddenFields: NotRequired[list[str]]
    outOfScope: NotRequired[bool]


class RehearsedOutput(TypedDict):
    stdout: str
    stderr: str
    valueText: NotRequired[str]
    error: NotRequired[str]


class ApprovalViewer(TypedDict):
    mayApprove: bool
    mayReject: bool
    obstacle: NotRequired[Literal["own_request", "role", "already_decided", "hidden_fields", "hidden_rows"]]
    hiddenFields: list[str]


class ApprovalRequirement(TypedDict):
    role: str
    people: int
    reason: str


class ApprovalDecision(TypedDict):
    subject: str
    roles: list[str]
    keyId: NotRequired[str]
    keyMadeBy: NotRequired[list[str]]
    verdict: Literal["approved", "rejected", "happened", "resend"]
    comment: NotRequired[str]
    struck: NotRequired[list[str]]
    at: str


class Approval(TypedDict):
    id: str
    kind: Literal["write", "in_doubt"]
    status: Literal["pending", "approved", "rejected", "expired", "void", "happened", "resend"]
    subject: str
    onBehalfOf: NotRequired[str]
    keyMadeBy: NotRequired[list[str]]
    agent: str
    sessionId: str
    runId: NotRequired[str]
    cellId: str
    operation: str
    arguments: NotRequired[dict[str, Any]]
    reason: NotRequired[str]
    changes: list[ApprovalChange]
    changeCount: int
    tally: dict[str, int]
    nextId: NotRequired[str]
    moreMayFollow: NotRequired[bool]
    output: NotRequired[RehearsedOutput]
    viewer: NotRequired[ApprovalViewer]
    code: str
    goal: NotRequired[str]
    requirements: list[ApprovalRequirement]
    decisions: list[ApprovalDecision]
    createdAt: str
    expiresAt: NotRequired[str]
    withheld: NotRequired[Withheld]


class AnswerRequestError(TypedDict):
    message: str


class Answered(TypedDict):
    id: str
    cellId: str
    runId: NotRequired[str]


class CatalogItem(TypedDict):
    name: str
    summary: str
    effect: Literal["read", "write"]
    signature: str
    access: Literal["read", "unattended", "approval", "denied"]


class StubsFile(TypedDict):
    name: str
    text: str


class Stubs(TypedDict):
    files: list[StubsFile]


class CatalogEntryParameter(TypedDict):
    name: str
    type: str
    required: NotRequired[bool]
    description: NotRequired[str]


class CatalogEntryReturns(TypedDict):
    list: bool
    type: NotRequired[str]
    fields: list[CatalogEntryParameter]


class CatalogEntryText(TypedDict):
    python: str
    javascript: str


class CatalogEntryMask(TypedDict):
    path: str
    kind: str
    role: str


class CatalogEntryTextMask(TypedDict):
    pattern: str
    kind: str
    role: str


class CatalogEntryRow(TypedDict):
    role: str
    rule: str


class CatalogEntry(TypedDict):
    name: str
    summary: str
    effect: Literal["read", "write"]
    signature: str
    access: Literal["read", "unattended", "approval", "denied"]
    description: NotRequired[str]
    parameters: list[CatalogEntryParameter]
    returns: CatalogEntryReturns
    text: CatalogEntryText
    reasons: list[str]
    masks: list[CatalogEntryMask]
    textMasks: list[CatalogEntryTextMask]
    rows: list[CatalogEntryRow]


class Role(TypedDict):
    name: str


class AccessOperations(TypedDict):
    read: int
    unattended: int
    approval: int
    denied: int


class AccessMask(TypedDict):
    field: str
    kind: str


class AccessMaskException(TypedDict):
    role: str
    fields: list[str]


class AccessTextMask(TypedDict):
    pattern: str
    kind: str


class AccessRowVia(TypedDict):
    field: str
    operation: str


class AccessRow(TypedDict):
    role: str
    operations: list[str]
    where: NotRequired[str]
    via: NotRequired[AccessRowVia]


class AccessConfidential(TypedDict):
    operations: list[str]
    notTo: list[str]


class Access(TypedDict):
    operations: AccessOperations
    masks: list[AccessMask]
    maskExceptions: list[AccessMaskException]
    textMasks: list[AccessTextMask]
    rows: list[AccessRow]
    confidential: list[AccessConfidential]


class OperationAccessTable(TypedDict):
    name: str
    role: str
    isDenied: bool


class OperationAccessFlowsUntrusted(TypedDict):
    extent: Literal["whole", "fields", "by_name"]
    fields: list[str]
    trusted: list[str]


class OperationAccessFlows(TypedDict):
    untrusted: OperationAccessFlowsUntrusted
    destinations: list[str]
    notTo: list[str]


class OperationAccess(TypedDict):
    name: str
    summary: str
    effect: Literal["read", "write"]
    access: Literal["read", "unattended", "approval", "denied"]
    masks: list[CatalogEntryMask]
    rows: list[CatalogEntryRow]
    tables: list[OperationAccessTable]
    approvalRules: list[str]
    flows: NotRequired[OperationAccessFlows]


class Agent(TypedDict):
    name: str
    languages: list[str]


class Connector(TypedDict):
    name: str
    kind: Literal["openapi", "odata", "mcp", "sql", "http", "plugin"]
    status: Literal["enabled", "disabled", "unavailable"]
    operations: int
    disabledInConfig: bool
    disabledAt: NotRequired[str]
    disabledBy: NotRequired[str]
    reason: NotRequired[str]
    pausedUntil: NotRequired[str]


class ConnectorHealthError(TypedDict):
    seq: int
    at: str
    subject: str
    operation: str
    code: str
    status: NotRequired[int]


class ConnectorHealth(TypedDict):
    state: Literal["answering", "failing", "unused"]
    calls: int
    failures: int
    medianMs: NotRequired[int]
    lastSuccessAt: NotRequired[str]
    errors: list[ConnectorHealthError]


class JwksKey(TypedDict):
    kty: Literal["EC"]
    crv: Literal["P-256"]
    x: str
    y: str
    kid: str
    alg: Literal["ES256"]
    use: Literal["sig"]


class Jwks(TypedDict):
    keys: list[JwksKey]


class AuditRecord(TypedDict):
    seq: int
    at: str
    kind: str
    subject: str
    agent: NotRequired[str]
    sessionId: NotRequired[str]
    runId: NotRequired[str]
    cellId: NotRequired[str]
    callId: NotRequired[str]
    operation: NotRequired[str]
    outcome: NotRequired[str]
    detail: dict[str, Any]
    payload: NotRequired[Any]
    payloadBytes: int
    erased: NotRequired[Literal[True]]
    withheld: NotRequired[Withheld]
    hash: str


class Verification(TypedDict):
    ok: bool
    records: int
    head: NotRequired[str]
    firstBroken: NotRequired[int]
    reason: NotRequired[str]


class Signature(TypedDict):
    algorithm: Literal["Ed25519"]
    keyId: str
    publicKey: str
    value: str


class Checkpoint(TypedDict):
    type: Literal["bx.checkpoint"]
    format: Literal[1]
    tenant: str
    at: str
    records: int
    head: str
    signature: Signature


class SigningKey(TypedDict):
    algorithm: Literal["Ed25519"]
    keyId: str
    publicKey: str


class CallSummary(TypedDict):
    id: str
    operation: str
    outcome: str
    at: str
    durationMs: NotRequired[int]
    rows: NotRequired[int]
    masked: list[str]
    code: NotRequired[str]


class ChainPosition(TypedDict):
    records: int
    head: str


class ReceiptRun(TypedDict):
    id: str
    sessionId: str
    agent: str
    subject: str
    onBehalfOf: NotRequired[str]
    goal: str
    status: Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"]
    plan: NotRequired[str]
    answer: NotRequired[str]
    output: NotRequired[Any]
    figures: NotRequired[list[Figure]]
    error: NotRequired[Failure]
    warnings: list[str]
    warningCodes: NotRequired[list[Literal["untraced_figures", "no_second_answer", "prompt_truncated", "model_fallback", "erased"]]]
    steps: int
    usage: RunUsage
    dryRun: NotRequired[bool]
    parent: NotRequired[RunParent]
    script: NotRequired[RunScript]
    scheduleId: NotRequired[str]
    metadata: NotRequired[dict[str, str | int | Decimal | bool]]
    createdAt: str
    endedAt: NotRequired[str]
    withheld: NotRequired[Withheld]


class ReceiptLimitsJavascript(TypedDict):
    timeoutMs: int
    memoryMb: int
    stackKb: int
    captureConsole: bool


class ReceiptLimits(TypedDict):
    timeoutMs: int
    memoryMb: int
    javascript: NotRequired[ReceiptLimitsJavascript]


class ReceiptCellClock(TypedDict):
    readings: int
    tape: str


class ReceiptCellArtifact(TypedDict):
    name: str
    mediaType: str
    sha256: str


class ReceiptCellCallError(TypedDict):
    code: str
    message: str
    details: NotRequired[dict[str, Any]]


class ReceiptCellCall(TypedDict):
    id: str
    parentId: NotRequired[str]
    operation: str
    kind: str
    state: str
    arguments: NotRequired[Any]
    reason: NotRequired[str]
    before: NotRequired[Any]
    after: NotRequired[Any]
    matchKey: str
    occurrence: int
    chunks: list[list[Any]]
    result: NotRequired[Any]
    error: NotRequired[ReceiptCellCallError]


class ReceiptCellApproval(TypedDict):
    id: str
    kind: Literal["write", "in_doubt"]
    status: Literal["pending", "approved", "rejected", "expired", "void", "happened", "resend"]
    requirements: list[ApprovalRequirement]
    decisions: list[ApprovalDecision]
    createdAt: str
    callId: str


class ReceiptCell(TypedDict):
    id: str
    sessionId: str
    runId: NotRequired[str]
    status: Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"]
    language: str
    code: str
    stdout: str
    stderr: str
    value: Any
    valueText: NotRequired[str]
    error: NotRequired[Failure]
    notices: list[str]
    number: int
    parentId: NotRequired[str]
    completed: bool
    seed: str
    clock: NotRequired[ReceiptCellClock]
    fileIds: NotRequired[list[str]]
    artifacts: list[ReceiptCellArtifact]
    calls: list[ReceiptCellCall]
    approvals: list[ReceiptCellApproval]


class ReceiptFile(TypedDict):
    id: str
    name: str
    base64: str


class Receipt(TypedDict):
    type: Literal["bx.receipt"]
    format: Literal[1]
    tenant: str
    at: str
    version: str
    audit: ChainPosition
    run: ReceiptRun
    limits: NotRequired[ReceiptLimits]
    cells: list[ReceiptCell]
    files: NotRequired[list[ReceiptFile]]
    signature: Signature


class StoryEvent(TypedDict):
    seq: int
    at: str
    subject: str
    agent: NotRequired[str]
    runId: NotRequired[str]
    cellId: NotRequired[str]
    operation: NotRequired[str]
    outcome: NotRequired[str]
    kind: Literal["read", "asked", "decided", "write"]
    onBehalfOf: NotRequired[str]
    approvalId: NotRequired[str]
    goal: NotRequired[str]
    comment: NotRequired[str]
    changes: list[Change]
    withheld: NotRequired[Withheld]


class Key(TypedDict):
    id: str
    subject: str
    label: NotRequired[str]
    prefix: NotRequired[str]
    roles: list[str]
    attributes: dict[str, str | int | Decimal | bool | list[str | int | Decimal | bool]]
    source: Literal["config", "api", "oidc"]
    status: Literal["active", "expired", "revoked"]
    madeBy: list[str]
    aliases: list[str]
    createdAt: str
    expiresAt: NotRequired[str]
    lastUsedAt: NotRequired[str]
    revokedAt: NotRequired[str]
    secret: NotRequired[str]


class MeCan(TypedDict):
    approve: bool
    audit: bool
    administer: bool


class Me(TypedDict):
    tenant: str
    subject: str
    keyId: str
    roles: list[str]
    attributes: dict[str, str | int | Decimal | bool | list[str | int | Decimal | bool]]
    can: MeCan
    method: Literal["key", "oidc"]
    csrfToken: NotRequired[str]
    expiresAt: NotRequired[str]


class SignInMethodsProvider(TypedDict):
    tenant: str
    label: str
    startUrl: str


class SignInMethods(TypedDict):
    providers: list[SignInMethodsProvider]


class SignInLink(TypedDict):
    path: str
    expiresAt: str


class SignOut(TypedDict):
    providerUrl: NotRequired[str]


class Grant(TypedDict):
    id: str
    connector: str
    subject: str
    scope: NotRequired[str]
    grantedAt: str


class SaveScriptCell(TypedDict):
    language: NotRequired[Literal["python", "javascript", "typescript"]]
    code: str
    dryRun: NotRequired[bool]


class SaveScriptParameter(TypedDict):
    name: str
    type: NotRequired[Literal["string", "integer", "number", "boolean", "array", "object"]]
    description: NotRequired[str]
    default: NotRequired[Any]
    replaces: NotRequired[Any]
    required: NotRequired[bool]


class ScriptParameter(TypedDict):
    name: str
    type: Literal["string", "integer", "number", "boolean", "array", "object"]
    description: NotRequired[str]
    default: NotRequired[Any]


class ScriptCell(TypedDict):
    language: Literal["python", "javascript", "typescript"]
    code: str
    dryRun: NotRequired[bool]


class Script(TypedDict):
    name: str
    version: int
    description: str
    agent: str
    subject: str
    runId: NotRequired[str]
    parameters: list[ScriptParameter]
    operations: list[str]
    createdAt: str
    withheld: NotRequired[Withheld]
    cells: list[ScriptCell]


class ScriptSummary(TypedDict):
    name: str
    version: int
    description: str
    agent: str
    subject: str
    runId: NotRequired[str]
    parameters: list[ScriptParameter]
    operations: list[str]
    createdAt: str
    withheld: NotRequired[Withheld]


class Schedule(TypedDict):
    id: str
    subject: str
    onBehalfOf: NotRequired[str]
    status: Literal["active", "paused"]
    notice: NotRequired[Failure]
    cron: str
    timezone: str
    nextRunAt: NotRequired[str]
    lastRunId: NotRequired[str]
    script: NotRequired[str]
    version: NotRequired[int]
    arguments: NotRequired[dict[str, Any]]
    agent: str
    goal: NotRequired[str]
    answerSchema: NotRequired[dict[str, Any]]
    dryRun: bool
    metadata: NotRequired[dict[str, str | int | Decimal | bool]]
    createdAt: str
    withheld: NotRequired[Withheld]


class Tick(TypedDict):
    dueAt: NotRequired[str]
    at: str
    outcome: Literal["started", "overlapped", "missed", "refused"]
    runId: NotRequired[str]
    status: NotRequired[Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"]]


class Erasure(TypedDict):
    runId: str
    status: Literal["erased", "pending"]
    sessionIds: list[str]


class OverviewTotals(TypedDict):
    runs: int
    succeeded: int
    failed: int
    successRate: int | Decimal | None
    neededRepair: int
    repaired: int
    repairRate: int | Decimal | None
    cells: int
    inputTokens: int
    outputTokens: int
    denials: int
    runP50Ms: int | None
    runP95Ms: int | None
    cellP50Ms: int | None
    cellP95Ms: int | None


class OverviewSerie(TypedDict):
    at: str
    runs: int
    succeeded: int
    failed: int
    successRate: int | Decimal | None
    neededRepair: int
    repaired: int
    repairRate: int | Decimal | None
    cells: int
    inputTokens: int
    outputTokens: int
    denials: int
    runP50Ms: int | None
    runP95Ms: int | None
    cellP50Ms: int | None
    cellP95Ms: int | None


class OverviewQueue(TypedDict):
    queued: int
    running: int
    pendingApprovals: int
    oldestQueuedAt: NotRequired[str]


class Overview(TypedDict):
    stepSeconds: int
    totals: OverviewTotals
    series: list[OverviewSerie]
    queue: OverviewQueue


class Worker(TypedDict):
    id: str
    driver: str
    limits: str
    sessions: int


class Health(TypedDict):
    ok: Literal[True]


class ReadinessWorker(TypedDict):
    driver: str
    limits: str


class Readiness(TypedDict):
    ok: bool
    problems: list[str]
    workers: list[ReadinessWorker]
