import type { Translation } from '../translation.js';

export const en = {
  shell: {
    work: 'Work',
    govern: 'Governance',
    systems: 'Systems',
    skip: 'Skip to content',
    menu: 'Navigation',
    language: 'Language',
    light: 'Use light colors',
    dark: 'Use dark colors',
    account: 'Account of {{subject}}',
    roles: 'Roles: {{roles}}',
    signOut: 'Sign out',
    stillSignedIn: 'You are still signed in',
    home: 'Go to the start page',
    needs: {
      audit: 'This page needs the auditor or admin role',
      administer: 'This page needs the admin role',
    },
    noSuchPage: 'The console has no page at this address',
    oldBrowser: 'This browser would round long numbers. Please update it to use the console.',
  },
};

export const zh: Translation<typeof en> = {
  shell: {
    work: '工作',
    govern: '治理',
    systems: '业务系统',
    skip: '跳到正文',
    menu: '导航',
    language: '语言',
    light: '切换为浅色',
    dark: '切换为深色',
    account: '{{subject}} 的账户',
    roles: '角色：{{roles}}',
    signOut: '退出登录',
    stillSignedIn: '您仍处于登录状态',
    home: '返回首页',
    needs: { audit: '此页面需要 auditor 或 admin 角色', administer: '此页面需要 admin 角色' },
    noSuchPage: '控制台中没有这个页面',
    oldBrowser: '当前浏览器会对较长的数字做舍入，请升级后再使用控制台。',
  },
};
