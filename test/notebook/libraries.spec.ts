import type { Execution } from '@bx/sandbox';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { describeDriver } from '../support/gvisor.js';
import { RealSandboxes, TestSession } from '../support/real-sandboxes.js';

const PRELUDE = `import hashlib, pathlib, sys, numpy as np, pandas as pd
df = pd.DataFrame({"k": [f"k{n % 7}" for n in range(70)], "x": range(70), "y": range(1, 141, 2)})
digest = lambda path: hashlib.sha256(pathlib.Path(path).read_bytes()).hexdigest()
`;

/** Each ends with a known result, and then with what chance, time or order could change. */
const USES: [string, string, unknown][] = [
  [
    'duckdb',
    `import duckdb
with duckdb.connect("t.duckdb") as file: file.sql("create table t as select *, random() r from df")
ask = lambda query: duckdb.sql(query).fetchall()
[duckdb.connect("t.duckdb").sql("select sum(x) from t").fetchone()[0],
 duckdb.connect("t.duckdb").sql("select sum(r) from t").fetchall(),
 ask("select now(), random(), uuid()::text, uuidv7()::text"), ask("select x from df using sample 20% (bernoulli)"),
 ask("select hash(list(k)) from (select i % 9973 k, count(*) from range(500000) t(i) group by 1)")]`,
    2415,
  ],
  [
    'pyarrow',
    `import pyarrow as pa, pyarrow.compute as pc
df.to_parquet("a.parquet"); table = pa.Table.from_pandas(df)
typed = pd.read_parquet("a.parquet", dtype_backend="pyarrow")
[int(typed.x.sum()), digest("a.parquet"), pc.random(2).to_pylist(), table.group_by("k").aggregate([("x", "sum")]).to_pylist()]`,
    2415,
  ],
  [
    'scikit-learn',
    `from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_score
forest = RandomForestRegressor(3, n_jobs=4).fit(df[["x"]], df.y)
[forest.score(df[["x"]], df.y) > 0.9, cross_val_score(forest, df[["x"]], df.y, cv=2, n_jobs=-1)]`,
    true,
  ],
  [
    'statsmodels',
    `import statsmodels.formula.api as smf
fit = smf.ols("y ~ x", df.assign(y=df.y + np.random.rand(70) / 99)).fit()
[round(fit.params["x"]), str(fit.summary())]`,
    2,
  ],
  [
    'seaborn and pdfplumber',
    `import matplotlib.pyplot as plt, pdfplumber, seaborn as sns
sns.set_theme(); sns.barplot(df, x="k", y="y").set_title("Sales"); plt.savefig("a.pdf"); plt.close()
with pdfplumber.open("a.pdf") as pdf: text = pdf.pages[0].extract_text(); pdf.pages[0].to_image().save("a.png")
del pdf; ["Sales" in text, digest("a.png")]`,
    true,
  ],
  [
    'python-docx and python-pptx',
    `import docx, pptx
report = docx.Document(); report.add_paragraph("Due"); report.save("a.docx"); pptx.Presentation().save("a.pptx")
[docx.Document("a.docx").paragraphs[0].text, digest("a.docx"), digest("a.pptx")]`,
    'Due',
  ],
  [
    'lxml and jinja2',
    `import jinja2, lxml.html
template = jinja2.Template("<ul>{% for n in range(30) %}<li>{{ range(999) | random }}</li>{% endfor %}</ul>")
items = [item.text for item in set(lxml.html.fromstring(template.render()))]; [len(items), items]`,
    30,
  ],
];

function runsEach(driver: string) {
  const used = { session: undefined! as TestSession, runs: new Map<string, Execution>() };
  afterAll(() => used.session.sandbox.destroy());
  const sandboxes = new RealSandboxes(driver);
  beforeAll(async () => {
    used.session = new TestSession(await sandboxes.driver.create('acme', { memoryMb: 512 }));
    await used.session.valueOf(PRELUDE, { seed: 'first' });
  });
  it.each(USES)('%s runs', async (name, code, known) => {
    const run = await used.session.run(code, { seed: name });
    used.runs.set(name, run);
    expect(run.error).toBeUndefined();
    expect((run.value as unknown[])[0]).toBe(known);
  });
  return { sandboxes, used };
}

describeDriver('gvisor', 'under gVisor', () => void runsEach('gvisor'));

describeDriver('namespaces', 'under the syscall filter', () => {
  const { sandboxes, used } = runsEach('namespaces');

  it('each replays in another process', async () => {
    const other = await sandboxes.openElsewhere();
    // Unlike the original, it has used DuckDB before.
    await other.valueOf(`${PRELUDE}import duckdb; duckdb.sql("select random()").fetchall()`, {
      seed: 'first',
    });
    for (const [name, code] of USES) {
      const { value, clock } = used.runs.get(name)!;
      expect([name, await other.valueOf(code, { seed: name, clock })]).toEqual([name, value]);
    }
  });

  it('a snapshot keeps what it can, and names the rest', async () => {
    await used.session.valueOf('duckdb.sql("create temp table staged as select 1")');
    const copy = await sandboxes.copy(used.session);
    expect(Object.fromEntries(copy.lost.map(({ name, reason }) => [name, reason]))).toEqual({
      "DuckDB's default connection": 'it held staged',
      file: expect.any(String),
      report: expect.any(String),
      template: expect.any(String),
    });
    const kept = `[forest.predict(df[["x"]]).sum(), fit.predict(df).sum(), table.num_rows, typed.k.str.upper()[0],
plt.rcParams["axes.grid"], duckdb.connect("t.duckdb").sql("select sum(r) from t").fetchall()]`;
    expect(await copy.valueOf(kept)).toEqual(await used.session.valueOf(kept));
  });

  it('none loads before it is used, and Arrow changes no text column', async () => {
    const session = await sandboxes.open(
      `${PRELUDE}df.to_csv("a.csv"); pd.read_csv("a.csv").describe()`,
    );
    const libraries = 'pyarrow duckdb sklearn statsmodels seaborn docx pptx pdfplumber lxml jinja2';
    expect(await session.valueOf(`set("${libraries}".split()) & set(sys.modules)`)).toEqual([]);
    const storages = `[df.k.astype("string[pyarrow]").dtype.storage, pd.read_csv("a.csv").k.dtype.storage]`;
    expect(await session.valueOf(storages)).toEqual(['pyarrow', 'python']);
  });

  it('DuckDB starts no thread and fetches no extension, even after it is closed', async () => {
    const session = await sandboxes.open('import duckdb, _duckdb; duckdb.close()');
    const code = `ask = lambda c, name: c.sql(f"select current_setting('{name}')").fetchone()[0]
[ask(_duckdb.connect(), "threads"), ask(duckdb, "autoinstall_known_extensions")]`;
    expect(await session.valueOf(code)).toEqual([1, false]);
  });

  it('a result of DuckDB can be read in the next cell', async () => {
    const session = await sandboxes.open('import duckdb; duckdb.execute("select 7"); None');
    await session.snapshot();
    expect(await session.valueOf('duckdb.fetchall()')).toEqual([[7]]);
  });
});
