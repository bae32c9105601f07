import { Button } from '@mantine/core';
import { IconCalendarPlus, IconCalendarTime, IconScript } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded } from '../ui/states.js';
import { NewScheduleDialog } from './new-schedule-dialog.js';
import { ScheduleTable, useSchedules } from './schedule-table.js';

export default function SchedulesPage(): ReactNode {
  const { t } = useTranslation();
  const [isCreating, setCreating] = useState(false);

  const actions = (
    <>
      <Button
        component={Link}
        to="/scripts"
        variant="default"
        leftSection={<IconScript size={16} />}
      >
        {t('schedules.chooseScript')}
      </Button>
      <Button leftSection={<IconCalendarPlus size={16} />} onClick={() => setCreating(true)}>
        {t('schedules.newOfGoal')}
      </Button>
    </>
  );
  const empty = (
    <Empty icon={IconCalendarTime} title={t('schedules.empty')} hint={t('schedules.emptyHint')} />
  );
  return (
    <Page title={t('schedules.title')} lead={t('schedules.lead')} actions={actions}>
      <Panel flush>
        <Loaded query={useSchedules()} empty={empty}>
          {(schedules) => <ScheduleTable schedules={schedules} />}
        </Loaded>
      </Panel>
      {isCreating && <NewScheduleDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}
