import { Anchor } from '@mantine/core';
import { IconPhotoOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import ReactMarkdown, { type Components, type Options } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import classes from './markdown.module.css';

/** An image's address could carry data out the moment it is shown, so none is ever fetched. */
function Image({ alt }: { alt?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <span className={classes.image}>
      <IconPhotoOff size={14} /> {t('run.imageLeftOut')}
      {alt && `: ${alt}`}
    </span>
  );
}

/** A link shows where it leads, since a model wrote its words. Only the web's are links at all. */
function OutsideLink({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  const url = URL.parse(href);
  if (!url || !/^https?:$/.test(url.protocol) || url.origin === location.origin) return children;
  return (
    <Anchor href={url.href} target="_blank" rel="noreferrer noopener" underline="always">
      {children}
      {children !== url.href && ` (${url.host})`}
    </Anchor>
  );
}

/** The page has its own outline, which a model's headings must not join. */
function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className={classes.heading}>{children}</p>;
}

const COMPONENTS: Components = {
  img: Image,
  a: OutsideLink,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
};

type Props = Pick<Options, 'children' | 'components' | 'rehypePlugins'>;

/** A model's words. HTML in them is shown as text. */
export function Markdown({ components, ...options }: Props): ReactNode {
  return (
    <div className={classes.markdown}>
      <ReactMarkdown
        {...options}
        // One tilde means "about", as in "~5 to ~8 days".
        remarkPlugins={[[remarkGfm, { singleTilde: false }]]}
        components={{ ...COMPONENTS, ...components }}
      />
    </div>
  );
}
