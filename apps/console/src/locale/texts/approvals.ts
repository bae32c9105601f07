import type { Translation } from '../translation.js';

export const en = {
  approvals: {
    title: 'Approvals',
    lead: 'Writes that wait for a person, and writes whose outcome is unknown.',
    view: 'Requests to show',
    pending: 'Pending',
    all: 'All',
    askedBy: '{{subject}} through {{agent}}',
    yours: 'Your request',
    empty: { pending: 'Nothing is waiting', all: 'No requests yet' },
    emptyHint: 'Your own requests appear here, with those put to your roles.',
  },

  approval: {
    title: 'Approval request',
    doubtTitle: 'Write in doubt',
    moreMayFollow: 'The rehearsal stopped before the end of the code, so it may ask again.',
    doubt:
      'This write was sent, but no answer shows whether it took effect. Look in the business system before you settle it.',
    requester: 'Asked by',
    code: 'The code that asked',
    output: 'Output, as rehearsed',
    struck_one: 'Struck out one write',
    struck_other: 'Struck out {{count, number}} writes',
    decisions: 'Decisions',
    asked: 'Asked',
    expires: 'Expires',
    callId: 'Call id',
    needs_one: 'Needs one person with the role {{role}}',
    needs_other: 'Needs {{count}} people with the role {{role}}',
    obstacle: {
      own_request:
        'This is your own request, or counts as yours because of who made the key. Someone else must decide.',
      role: 'None of your roles can give a decision that this request still needs.',
      already_decided: 'You have decided. It now waits for someone else.',
      hidden_fields:
        'You cannot approve this, because it changes fields that are masked for you: {{fields}}.',
      hidden_rows:
        'You cannot approve this, because it changes records outside those that you may see.',
    },
  },

  changes: {
    title: 'Writes',
    summary: 'Filter by operation or changed field',
    search: 'Find a record or value',
    record: 'Record',
    field: 'Field',
    before: 'Before',
    after: 'After',
    deletes: 'Deletes the record',
    hidden: 'Masked',
    blind: 'No earlier record to compare with.',
    same: 'No visible field changes.',
    irreversible: 'Cannot be undone',
    strike: 'Strike out write {{number}}',
    struck: 'Struck out',
    outOfScope: 'This record is outside those that you may see.',
    showing: 'Showing {{shown}} of {{found, number}} ({{all, number}} in all)',
    pages: { first: 'First page', previous: 'Previous page', next: 'Next page', last: 'Last page' },
  },

  decision: {
    covers_one: 'Your decision covers this write.',
    covers_other: 'Your decision covers all {{count, number}} writes.',
    coversSome: 'Struck out: {{struck, number}} of {{all, number}}. Your decision covers the rest.',
    approveSome: 'Approve {{rest, number}} of {{all, number}} writes?',
    strikeEffect:
      'The code gets a denial for each write that is struck out. A loop that does not catch it stops there.',
    settle: 'What does the business system show?',
    comment: 'Comment',
    commentHint: 'Optional. It is kept in the audit trail, and the person who asked can read it.',
    approved: {
      action: 'Approve',
      question_one: 'Approve this write?',
      question_other: 'Approve all {{count, number}} writes?',
      effect: 'Once every needed approval is given, exactly what is shown here is sent.',
    },
    rejected: {
      action: 'Reject',
      question_one: 'Reject this write?',
      question_other: 'Reject all {{count, number}} writes?',
      effect: 'Nothing is sent. The agent is told, with your comment.',
    },
    happened: {
      action: 'It happened',
      question: 'Confirm that the write happened?',
      effect: 'It is recorded as applied and is not sent again.',
    },
    resend: {
      action: 'Send it again',
      question: 'Send the write again?',
      effect:
        'If the first one did arrive, it may be applied twice. If its cell has ended, it is only marked as not sent.',
    },
  },
};

export const zh: Translation<typeof en> = {
  approvals: {
    title: '审批',
    lead: '等待人工审批的写入，以及结果未知的写入。',
    view: '显示范围',
    pending: '待处理',
    all: '全部',
    askedBy: '{{subject}} 通过 {{agent}} 发起',
    yours: '我发起的',
    empty: { pending: '没有待处理的请求', all: '暂无请求' },
    emptyHint: '您发起的请求，以及需要您的角色审批的请求，都会显示在这里。',
  },

  approval: {
    title: '审批请求',
    doubtTitle: '待核实的写入',
    moreMayFollow: '预演未执行到代码末尾，之后可能再次请求审批。',
    doubt: '该写入已发出，但无法确定是否生效。请先在业务系统中核实，再做处理。',
    requester: '申请人',
    code: '发起请求的代码',
    output: '预演的输出',
    struck_other: '划掉了 {{count, number}} 项写入',
    decisions: '审批意见',
    asked: '申请时间',
    expires: '过期时间',
    callId: '调用编号',
    needs_other: '需要 {{count}} 名 {{role}} 角色的人员',
    obstacle: {
      own_request: '这是您本人发起的请求，或因密钥的创建者而视同本人发起，须由他人审批。',
      role: '您的角色不在此请求尚需的审批角色之列。',
      already_decided: '您已给出意见，正在等待其他人审批。',
      hidden_fields: '此请求修改了对您脱敏的字段，因此您不能批准：{{fields}}。',
      hidden_rows: '此请求修改了您无权查看的记录，因此您不能批准。',
    },
  },

  changes: {
    title: '写入',
    summary: '按操作或变更字段筛选',
    search: '查找记录或取值',
    record: '记录',
    field: '字段',
    before: '变更前',
    after: '变更后',
    deletes: '删除该记录',
    hidden: '已脱敏',
    blind: '没有可供对比的原记录。',
    same: '可见字段没有变化。',
    irreversible: '无法撤销',
    strike: '划掉第 {{number}} 项写入',
    struck: '已划掉',
    outOfScope: '该记录不在您可查看的范围内。',
    showing: '显示 {{found, number}} 项中的 {{shown}} 项（共 {{all, number}} 项）',
    pages: { first: '第一页', previous: '上一页', next: '下一页', last: '最后一页' },
  },

  decision: {
    covers_other: '您的决定适用于全部 {{count, number}} 项写入。',
    coversSome: '{{all, number}} 项中已划掉 {{struck, number}} 项，您的决定适用于其余写入。',
    approveSome: '批准 {{all, number}} 项写入中的 {{rest, number}} 项？',
    strikeEffect: '每项被划掉的写入都会向代码返回拒绝。未捕获该错误的循环将在此处停止。',
    settle: '业务系统中的实际情况如何？',
    comment: '意见',
    commentHint: '选填。将记入审计日志，申请人可见。',
    approved: {
      action: '批准',
      question_other: '批准这 {{count, number}} 项写入？',
      effect: '所需审批全部通过后，将严格按此处所示内容发送。',
    },
    rejected: {
      action: '驳回',
      question_other: '驳回这 {{count, number}} 项写入？',
      effect: '不会发送任何内容。智能体将收到驳回结果和您的意见。',
    },
    happened: {
      action: '已生效',
      question: '确认该写入已生效？',
      effect: '将记为已生效，不再重新发送。',
    },
    resend: {
      action: '重新发送',
      question: '重新发送该写入？',
      effect: '如果第一次其实已送达，可能会重复生效。若所在代码单元已结束，则仅标记为未发送。',
    },
  },
};
