import type { Translation } from '../translation.js';

export const en = {
  sessions: {
    title: 'Sessions',
    lead: 'Each keeps its variables, files and conversation, so you can go on from it or fork it.',
    one: 'Session {{id}}',
    beganWith: 'Began with',
    untitled: 'No goal or code',
    active: 'Active',
    ended: 'Ended',
    onlyMine: 'Only mine',
    empty: 'No sessions yet',
    emptyHint: 'The first goal or cell in the playground starts one.',
    noCells: 'No code has run in this session',
    reopen: 'Reopen',
    forkHere: 'Fork from here',
  },

  sessionEnds: {
    deleted: 'This session was ended. It can be read, but not reopened or forked.',
    task_finished: 'This session belonged to a subagent, and ended with it.',
    permissions_changed:
      'This session ended because its owner may no longer read all that it holds.',
    undo_finished: 'This session was made for one undo, and ended with it.',
    erased: 'This session was erased.',
    expired: 'This session is past its retention, and was erased.',
  },
};

export const zh: Translation<typeof en> = {
  sessions: {
    title: '会话',
    lead: '每个会话都保留其变量、文件和对话，可以继续，也可以创建分支。',
    one: '会话 {{id}}',
    beganWith: '起始内容',
    untitled: '没有目标或代码',
    active: '进行中',
    ended: '已结束',
    onlyMine: '只看我的',
    empty: '暂无会话',
    emptyHint: '在工作台提交第一个目标或代码单元，即可开始会话。',
    noCells: '该会话尚未运行代码',
    reopen: '继续会话',
    forkHere: '从此处分支',
  },

  sessionEnds: {
    deleted: '该会话已结束，可以查看，但无法继续或创建分支。',
    task_finished: '该会话属于子智能体，已随之结束。',
    permissions_changed: '会话所有者已无权读取其中的全部数据，因此会话已结束。',
    undo_finished: '该会话仅用于一次撤销，已随之结束。',
    erased: '该会话已被擦除。',
    expired: '该会话已超过保留期限，已被擦除。',
  },
};
