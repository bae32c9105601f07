import type { Translation } from '../translation.js';

export const en = {
  signIn: {
    title: 'Sign in',
    lead: 'Run agents, approve their changes and review the audit trail.',
    withProvider: 'Continue with {{label}}',
    or: 'or',
    key: 'API key',
    showKey: 'Show the key',
    withKey: 'Sign in with key',
    wrongKey: 'This key is unknown or has been revoked. It may also have expired.',
    signedOut: 'You have signed out of bx',
    providerSignOut: 'Sign out of your identity provider too',
    errors: {
      sign_in_expired: 'That sign-in has expired or was already used. Please start again.',
      sign_in_refused: 'The sign-in was refused.',
      no_roles: 'None of your groups has a role here. Ask an administrator for access.',
      too_many_groups:
        'You are in more groups than your identity provider will list. Ask an administrator to connect its directory.',
      access_revoked: 'Your access has been revoked. An administrator can reinstate it.',
      provider_unavailable: 'The identity provider cannot be reached. Try again shortly.',
    },
  },
};

export const zh: Translation<typeof en> = {
  signIn: {
    title: '登录',
    lead: '运行智能体、审批变更、查阅审计日志。',
    withProvider: '通过 {{label}} 登录',
    or: '或',
    key: 'API 密钥',
    showKey: '显示密钥',
    withKey: '使用密钥登录',
    wrongKey: '密钥不存在、已过期或已被吊销。',
    signedOut: '您已退出 bx',
    providerSignOut: '同时退出身份提供方',
    errors: {
      sign_in_expired: '本次登录已过期或已被使用，请重新登录。',
      sign_in_refused: '登录被拒绝。',
      no_roles: '您所在的用户组均未分配角色，请联系管理员开通。',
      too_many_groups: '您所在的用户组过多，身份提供方无法全部列出，请联系管理员接入其目录。',
      access_revoked: '您的访问权限已被吊销，可请管理员恢复。',
      provider_unavailable: '无法连接身份提供方，请稍后重试。',
    },
  },
};
