import type { Me } from '@bx/contract';
import {
  type Icon,
  IconActivity,
  IconBook2,
  IconChecklist,
  IconKey,
  IconLayoutDashboard,
  IconShieldCheck,
  IconTerminal2,
} from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { NavLink } from 'react-router';
import { WaitingCount } from '../approvals/waiting-count.js';
import { useMe } from '../sign-in/me.js';
import classes from './shell.module.css';

interface Destination {
  page: 'overview' | 'playground' | 'runs' | 'approvals' | 'audit' | 'catalog' | 'keys';
  icon: Icon;
  needs?: keyof Me['can'];
}

const GROUPS: { name: 'work' | 'govern'; pages: Destination[] }[] = [
  {
    name: 'work',
    pages: [
      { page: 'overview', icon: IconLayoutDashboard, needs: 'audit' },
      { page: 'playground', icon: IconTerminal2 },
      { page: 'runs', icon: IconActivity },
    ],
  },
  {
    name: 'govern',
    pages: [
      { page: 'approvals', icon: IconChecklist },
      { page: 'audit', icon: IconShieldCheck, needs: 'audit' },
      { page: 'catalog', icon: IconBook2 },
      { page: 'keys', icon: IconKey, needs: 'administer' },
    ],
  },
];

export function Navigation({ onChoose }: { onChoose: () => void }): ReactNode {
  const { t } = useTranslation();
  const { can } = useMe();

  return GROUPS.map(({ name, pages }) => (
    <Fragment key={name}>
      <div className={classes.group}>{t(`shell.${name}`)}</div>
      {pages
        .filter(({ needs }) => !needs || can[needs])
        .map(({ page, icon: Picture }) => (
          <NavLink key={page} to={`/${page}`} className={classes.link} onClick={onChoose}>
            <Picture size={18} stroke={1.7} />
            {t(`${page}.title`)}
            {page === 'approvals' && <WaitingCount />}
          </NavLink>
        ))}
    </Fragment>
  ));
}
