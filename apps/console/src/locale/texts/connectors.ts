import type { Translation } from '../translation.js';

export const en = {
  connectors: {
    title: 'Connectors',
    lead: 'How each business system has answered its latest calls.',
    ownLead: 'The business systems that bx may use under your own account.',
    empty: 'No connectors',
    emptyHint: 'An administrator can add one to bx.yaml.',
    states: {
      answering: 'Answering',
      failing: 'Failing',
      unused: 'No recent calls',
      paused: 'Waiting',
      disabled: 'Turned off',
      unavailable: 'Not loaded',
    },
    offBy: 'Turned off by {{subject}} on {{time}}',
    offInConfig: 'Turned off in the config',
    notLoaded: 'bx could not load this connector',
    pausedUntil: 'The system has asked bx to wait until {{time}}',
    failures: 'Failed calls',
    ofCalls: '{{failures, number}} of the last {{calls, number}}',
    median: 'Median read',
    lastSuccess: 'Last success',
    errors: 'Recent errors',
    error: 'Error',
    answered: 'The system answered with status {{status}}',
    reason: 'Reason',
    reasonHint: 'Optional. It is kept in the audit trail.',
    disable: {
      action: 'Turn off',
      question: 'Turn off {{name}}?',
      effect: 'Every call to it is refused at once, for everyone, until it is turned on.',
    },
    enable: {
      action: 'Turn on',
      question: 'Turn on {{name}}?',
      effect: 'Calls reach the system again.',
    },
  },

  systemFailures: {
    upstream_error: 'The system refused, or gave no usable answer',
    rate_limited: 'Too many calls were waiting for their turn',
    in_doubt: 'A write got no clear answer',
  },

  grants: {
    title: 'Your connected accounts',
    empty: 'You have connected no account',
    emptyHint:
      'When your work first needs your own account in a system, it gives you a link to connect it.',
    system: 'System',
    since: 'Connected on {{time}}',
    revoke: 'Disconnect',
    revokeQuestion: 'Disconnect your {{connector}} account?',
    revokeEffect:
      'bx stops using it at once. Work that needs it, schedules too, waits until you connect it again.',
  },
};

export const zh: Translation<typeof en> = {
  connectors: {
    title: '连接器',
    lead: '各业务系统对最近调用的响应情况。',
    ownLead: 'bx 可以使用您本人账户访问的业务系统。',
    empty: '暂无连接器',
    emptyHint: '管理员可在 bx.yaml 中添加。',
    states: {
      answering: '响应正常',
      failing: '调用失败',
      unused: '近期无调用',
      paused: '等待中',
      disabled: '已停用',
      unavailable: '未能加载',
    },
    offBy: '已由 {{subject}} 于 {{time}} 停用',
    offInConfig: '已在配置中停用',
    notLoaded: 'bx 无法加载该连接器',
    pausedUntil: '该系统要求 bx 等待至 {{time}}',
    failures: '失败的调用',
    ofCalls: '最近 {{calls, number}} 次中有 {{failures, number}} 次',
    median: '读取耗时中位数',
    lastSuccess: '最近一次成功',
    errors: '最近的错误',
    error: '错误',
    answered: '系统返回状态码 {{status}}',
    reason: '原因',
    reasonHint: '选填。将记入审计日志。',
    disable: {
      action: '停用',
      question: '停用 {{name}}？',
      effect: '在重新启用之前，所有人对它的调用都将立即被拒绝。',
    },
    enable: {
      action: '启用',
      question: '启用 {{name}}？',
      effect: '调用将重新发往该系统。',
    },
  },

  systemFailures: {
    upstream_error: '系统拒绝了请求，或未返回可用的应答',
    rate_limited: '排队等待的调用过多',
    in_doubt: '写入未得到明确应答',
  },

  grants: {
    title: '您已连接的账户',
    empty: '您尚未连接任何账户',
    emptyHint: '当您的任务首次需要使用您在某个系统中的账户时，会向您提供连接链接。',
    system: '系统',
    since: '连接于 {{time}}',
    revoke: '断开连接',
    revokeQuestion: '断开您的 {{connector}} 账户？',
    revokeEffect: 'bx 将立即停止使用该账户。需要它的任务（包括定时任务）将等待您重新连接。',
  },
};
