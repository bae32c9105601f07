/** What the scanner lets a cell import, with submodules, unless the agent adds more. */
export const DEFAULT_IMPORTS: readonly string[] = `
  bx numpy pandas scipy polars matplotlib mpl_toolkits dateutil tabulate
  rapidfuzz openpyxl xlsxwriter pyarrow duckdb sklearn statsmodels seaborn docx pptx pdfplumber
  lxml jinja2 chardet PIL pytz tqdm
  __future__ abc array asyncio base64 binascii bisect calendar cmath collections
  concurrent.futures contextlib copy csv dataclasses datetime decimal difflib enum fnmatch
  fractions functools glob graphlib gzip hashlib heapq hmac html io ipaddress itertools json
  locale logging math numbers operator os.path pathlib pickle pprint queue random re secrets
  shutil sqlite3 statistics string struct tempfile textwrap threading time timeit traceback types
  typing unicodedata urllib.parse uuid warnings xml zipfile zlib zoneinfo
`
  .trim()
  .split(/\s+/);
