import type { Translation } from '../translation.js';

export const en = {
  access: {
    title: 'Roles',
    question: 'What can this role see?',
    lead: 'Operations, masks, row rules and flows, worked out by the code that enforces them.',
    noRoles: 'This tenant has no roles of its own',
    noRolesHint: 'Admin, auditor and approver reach no system. Add a role to bx.yaml.',
    role: 'Role',
    plus: 'Add other roles',
    operations: 'Operations',
    noMasks: 'No value is masked.',
    inText: '{{what}} in any text',
    exceptions: 'Not masked by {{role}}',
    rowRules: 'Row rules',
    noRowRules: 'It sees every record that its operations return.',
    via: 'Only if {{field}} names a record that it may see in {{operation}}',
    confidential: 'Confidential data',
    noConfidential: 'Nothing that it reads bars another operation.',
    afterReading: 'After reading {{operations}}',
    limits: {
      masked: 'Masked',
      rows: 'Only rows where',
      filteredTables: 'Filtered tables',
      deniedTables: 'Denied tables',
      approvalRules: 'Approval rules',
      untrusted: 'Untrusted text',
      trusted: 'Except',
      destinations: 'Destinations',
      notTo: 'Then denied',
    },
    extents: {
      whole: 'The whole result',
      by_name: 'Fields whose names suggest free text',
    },
  },

  maskKinds: {
    redact: 'Hidden',
    partial: 'Partly hidden',
    token: 'Token',
  },

  textPatterns: {
    email: 'Email addresses',
    phone: 'Phone numbers',
    card: 'Card numbers',
    iban: 'IBANs',
    cn_id: 'Chinese id numbers',
    cn_mobile: 'Chinese mobile numbers',
  },
};

export const zh: Translation<typeof en> = {
  access: {
    title: '角色权限',
    question: '该角色能看到什么？',
    lead: '操作、脱敏、行级规则和数据流向，均由实际执行这些规则的代码得出。',
    noRoles: '该租户尚未定义角色',
    noRolesHint: 'admin、auditor 和 approver 无法访问任何业务系统。请在 bx.yaml 中添加角色。',
    role: '角色',
    plus: '叠加其他角色',
    operations: '操作',
    noMasks: '没有需要脱敏的值。',
    inText: '任何文本中的{{what}}',
    exceptions: '{{role}} 不脱敏的字段',
    rowRules: '行级规则',
    noRowRules: '可以看到其操作返回的所有记录。',
    via: '仅当 {{field}} 指向其在 {{operation}} 中可见的记录',
    confidential: '机密数据',
    noConfidential: '其读取的数据不会导致其他操作被禁止。',
    afterReading: '读取 {{operations}} 之后',
    limits: {
      masked: '脱敏字段',
      rows: '仅限以下行',
      filteredTables: '按行过滤的表',
      deniedTables: '禁止访问的表',
      approvalRules: '审批规则',
      untrusted: '不可信文本',
      trusted: '例外',
      destinations: '去向参数',
      notTo: '此后禁止',
    },
    extents: {
      whole: '整个结果',
      by_name: '名称表明是自由文本的字段',
    },
  },

  maskKinds: {
    redact: '完全隐藏',
    partial: '部分隐藏',
    token: '以令牌替代',
  },

  textPatterns: {
    email: '电子邮箱',
    phone: '电话号码',
    card: '银行卡号',
    iban: '国际银行账号',
    cn_id: '身份证号',
    cn_mobile: '手机号',
  },
};
