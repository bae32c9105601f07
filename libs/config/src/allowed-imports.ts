const LIBRARIES = `
  bx numpy pandas scipy polars pyarrow duckdb sklearn joblib statsmodels patsy
  matplotlib mpl_toolkits seaborn PIL openpyxl xlsxwriter xlrd docx pptx pdfplumber lxml
  jinja2 markupsafe rapidfuzz chardet dateutil pytz tabulate tqdm IPython nest_asyncio
`;

const STANDARD = `
  __future__ abc argparse array ast asyncio base64 binascii bisect bz2 calendar cmath codecs
  collections colorsys concurrent.futures configparser contextlib contextvars copy csv dataclasses
  datetime decimal difflib email enum errno filecmp fnmatch fractions functools gc glob graphlib
  gzip hashlib heapq hmac html io ipaddress itertools json keyword locale logging lzma math
  mimetypes numbers operator pathlib pickle platform pprint queue random re secrets shlex shutil
  sqlite3 stat statistics string struct tarfile tempfile textwrap threading time timeit tomllib
  traceback types typing unicodedata unittest urllib.parse uuid warnings weakref xml zipfile zlib
  zoneinfo
`;

/** Files and paths, but not processes or the environment. */
const OF_OS = `
  path listdir scandir walk getcwd chdir mkdir makedirs rmdir removedirs remove unlink rename
  renames replace stat lstat access chmod utime readlink open fdopen read write close fsync
  fspath fsencode fsdecode PathLike DirEntry stat_result error strerror name sep altsep extsep
  linesep pathsep curdir pardir devnull cpu_count getpid urandom
  F_OK R_OK W_OK X_OK SEEK_SET SEEK_CUR SEEK_END O_RDONLY O_WRONLY O_RDWR O_CREAT O_TRUNC O_APPEND
`;

const OF_SYS = `
  stdout stderr stdin __stdout__ __stderr__ exit argv path executable version version_info
  hexversion implementation platform byteorder maxsize maxunicode float_info int_info getsizeof
  intern exc_info exception getrecursionlimit setrecursionlimit getdefaultencoding
  getfilesystemencoding get_int_max_str_digits set_int_max_str_digits warnoptions
`;

const words = (text: string): string[] => text.trim().split(/\s+/);

/** What the scanner lets a cell use, with all that is inside it, unless the agent adds more. */
export const DEFAULT_IMPORTS: readonly string[] = [
  ...words(LIBRARIES + STANDARD),
  ...words(OF_OS).map((name) => `os.${name}`),
  ...words(OF_SYS).map((name) => `sys.${name}`),
];
