import { Menu, UnstyledButton, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { IconCheck, IconLanguage, IconMoon, IconSun } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { chooseLanguage, LANGUAGES } from '../locale/i18n.js';
import classes from './shell.module.css';

/** Language and colours. Both start as the system's, and a choice is kept in this browser. */
export function Preferences(): ReactNode {
  const { t, i18n } = useTranslation();
  const { setColorScheme } = useMantineColorScheme();
  const isDark = useComputedColorScheme() === 'dark';

  return (
    <>
      <Menu position="bottom-end" shadow="md" width={160} withinPortal={false}>
        <Menu.Target>
          <UnstyledButton className={classes.control} aria-label={t('shell.language')}>
            <IconLanguage size={19} stroke={1.7} />
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          {Object.entries(LANGUAGES).map(([language, name]) => (
            <Menu.Item
              key={language}
              lang={language}
              rightSection={language === i18n.language && <IconCheck size={15} />}
              onClick={() => chooseLanguage(language)}
            >
              {name}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      <UnstyledButton
        className={classes.control}
        aria-label={t(isDark ? 'shell.light' : 'shell.dark')}
        onClick={() => setColorScheme(isDark ? 'light' : 'dark')}
      >
        {isDark ? <IconSun size={19} stroke={1.7} /> : <IconMoon size={19} stroke={1.7} />}
      </UnstyledButton>
    </>
  );
}
