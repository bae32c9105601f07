import { IconChevronRight } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import classes from './cell.module.css';

interface Props {
  title: string;
  isFolded?: boolean;
  children: ReactNode;
}

/** A section of a cell's card. Folded, it renders nothing, which keeps a long run light. */
export function CellPart({ title, isFolded = false, children }: Props): ReactNode {
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? !isFolded;
  return (
    <div className={classes.part}>
      <button type="button" aria-expanded={isOpen} onClick={() => setChoice(!isOpen)}>
        <IconChevronRight size={14} />
        {title}
      </button>
      {isOpen && children}
    </div>
  );
}
