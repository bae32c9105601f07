import type { Translation } from '../translation.js';

export const en = {
  story: {
    title: 'Record story',
    lead: 'Who read one business record, who asked to change it, who approved, and what changed.',
    id: 'Record id',
    idHint: 'Such as 4711 or PO-4711',
    hideReads: 'Hide reads',
    start: 'Enter the id of an order, or of any other record',
    startHint: 'Your search is recorded in the audit trail.',
    empty: 'Nothing through bx has touched {{id}}',
    unchanged: 'Nobody has asked bx to change {{id}}',
    emptyHint:
      'The id must match in full. Matches on values that are hidden from you are left out.',
    undo: 'Undo of earlier writes',
    byHand: 'Code that was sent without a goal',
    actingFor: '{{subject}}, for {{person}},',
    deeds: {
      read: '{{who}} read it',
      triedToRead: '{{who}} tried to read it',
      asked: '{{who}} asked for approval',
      doubted: 'bx asked whether the write of {{who}} had happened',
      decided: '{{who}} decided',
      expired: 'The request of {{who}} expired',
      wrote: '{{who}} changed it',
      triedToWrite: '{{who}} tried to change it',
    },
  },
};

export const zh: Translation<typeof en> = {
  story: {
    title: '记录追溯',
    lead: '查看一条业务记录被谁读取、由谁申请修改、由谁批准，以及改动了什么。',
    id: '记录编号',
    idHint: '例如 4711 或 PO-4711',
    hideReads: '隐藏读取',
    start: '输入订单或其他记录的编号',
    startHint: '您的查询将记入审计日志。',
    empty: '没有通过 bx 访问 {{id}} 的记录',
    unchanged: '没有人通过 bx 修改或申请修改 {{id}}',
    emptyHint: '编号须完全一致。与对您隐藏的值相匹配的结果不会显示。',
    undo: '撤销此前的写入',
    byHand: '未附目标直接提交的代码',
    actingFor: '{{subject}}（代表 {{person}}）',
    deeds: {
      read: '{{who}} 读取了该记录',
      triedToRead: '{{who}} 尝试读取该记录',
      asked: '{{who}} 申请审批',
      doubted: 'bx 请人核实 {{who}} 的写入是否生效',
      decided: '{{who}} 作出了决定',
      expired: '{{who}} 的申请已过期',
      wrote: '{{who}} 修改了该记录',
      triedToWrite: '{{who}} 尝试修改该记录',
    },
  },
};
