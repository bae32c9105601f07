import type { Translation } from '../translation.js';

export const en = {
  undo: {
    title: 'Undo',
    action: { run: 'Undo run', cell: 'Undo cell' },
    question: {
      run: 'Undo the writes of this run?',
      cell: 'Undo the writes of this cell?',
    },
    effect:
      'bx makes the opposite writes, newest first, with your rights and the usual approval. A record that has changed since is left alone.',
    lasting_one: 'One write cannot be undone, and will stay.',
    lasting_other: '{{count, number}} writes cannot be undone, and will stay.',
    working: 'The undo is under way',
    waiting: 'Nothing is undone until someone approves the opposite writes.',
    undone_one: 'One write was undone',
    undone_other: '{{count, number}} writes were undone',
    nothing: 'Nothing was undone',
    left_one: 'One write was left alone.',
    left_other: '{{count, number}} writes were left alone.',
    stopped_one: 'The undo stopped after one write',
    stopped_other: 'The undo stopped after {{count, number}} writes',
    tryAgain: 'You can undo again. What is already undone is not sent twice.',
    leftAlone: 'Left alone: {{why}}',
    opposites: 'Opposite writes',
    reasons: {
      changed: 'the record has changed since',
      irreversible: 'bx has no way to undo it',
      in_doubt: 'nobody has said yet whether it happened',
      undone: 'another undo has taken it back, or is waiting to',
      struck: 'an approver struck out its undoing',
    },
  },
};

export const zh: Translation<typeof en> = {
  undo: {
    title: '撤销',
    action: { run: '撤销运行', cell: '撤销代码单元' },
    question: {
      run: '撤销本次运行的写入？',
      cell: '撤销该代码单元的写入？',
    },
    effect: 'bx 将以您的权限从后往前执行反向写入，并照常审批。此后被修改过的记录将保持不变。',
    lasting_other: '有 {{count, number}} 项写入无法撤销，将会保留。',
    working: '正在撤销',
    waiting: '反向写入获得批准之前，不会撤销任何内容。',
    undone_other: '已撤销 {{count, number}} 项写入',
    nothing: '没有撤销任何写入',
    left_other: '有 {{count, number}} 项写入保持不变。',
    stopped_other: '撤销已中止，已完成 {{count, number}} 项写入',
    tryAgain: '您可以再次撤销，已撤销的部分不会重复发送。',
    leftAlone: '保持不变：{{why}}',
    opposites: '反向写入',
    reasons: {
      changed: '记录此后已被修改',
      irreversible: 'bx 无法撤销该写入',
      in_doubt: '尚无人确认它是否生效',
      undone: '已被另一次撤销处理，或正在等待处理',
      struck: '审批人划掉了对应的反向写入',
    },
  },
};
