// Names and messages come from databases. They reach the page only as text nodes, never as markup.

const UPDATE_MILLIS = 2000;
const PATIENCE_MILLIS = 10000;
const PAGE_ROWS = 100;
const MOST_LISTED = 10;
const UNKNOWN = 'Unknown';

const PROBLEMS = {
  starting: 'Starting',
  stopped: 'Stopped',
  restarting: 'Trying again',
  source: 'Source out of reach',
  target: 'Target out of reach',
  set_aside: 'Table set aside',
  verify: 'Verification failed',
  purge: 'Binlog purged',
  lag: 'Lagging',
};

// In the order in which they need attention.
const PHASES = ['set-aside', 'copying', 'converging', 'pending', 'live', 'kept'];
const PHASE_TONES = {'set-aside': 'bad', copying: 'busy', converging: 'busy', live: 'good'};

const find = id => document.getElementById(id);
const whole = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const compact = new Intl.NumberFormat('en-US', {notation: 'compact', maximumSignificantDigits: 3});
const count = (number, noun) => `${whole.format(number)} ${noun}${number === 1 ? '' : 's'}`;
const moment = time => new Date(time).toLocaleString();

function duration(seconds) {
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172800) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  return `${Math.floor(seconds / 86400)} days`;
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// What has not changed is left alone, so that a selection lasts and a screen reader does not repeat it.
function fill(parent, children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

const say = (parent, words) => fill(parent, [new Text(words)]);
const notice = (tone, title, words) => element('section', `notice ${tone}`, element('h2', '', title), element('p', '', words));
const atMost = (items, more) => items.length <= MOST_LISTED ? items : [...items.slice(0, MOST_LISTED), more(items.length - MOST_LISTED)];

function showState(tone, words, pipeline) {
  find('state').className = `badge ${tone}`;
  say(find('state'), words);
  document.title = [words, pipeline, 'Literatim'].filter(Boolean).join(' · ');
}

const toneOf = problem => problem.kind === 'starting' ? 'busy' : 'bad';
const isOpen = table => ['pending', 'copying', 'converging'].includes(table.phase);

function showHeader(status) {
  say(find('pipeline'), status.pipeline);
  say(find('route'), `${status.source} → ${status.target}`);
  find('flink').hidden = !status.flink_ui;
  if (status.flink_ui) find('flink').href = status.flink_ui;
  const [worst] = status.problems;
  if (worst) showState(toneOf(worst), PROBLEMS[worst.kind], status.pipeline);
  else if (status.cut_over_at) showState('good', 'Cut over', status.pipeline);
  else if (status.tables.some(isOpen)) showState('busy', 'Copying', status.pipeline);
  else showState('good', status.running ? 'Following' : 'No problem seen', status.pipeline);
}

function showNotices(status) {
  const notices = atMost(
    status.problems.map(problem => notice(toneOf(problem), PROBLEMS[problem.kind], problem.message)),
    rest => notice('bad', count(rest, 'more problem'), 'The health check lists them all.'));
  const told = words => status.problems.some(problem => problem.message === words);
  const error = status.last_error;
  if (error && !told(error.message)) notices.push(notice('', `Last error, at ${moment(error.at)}`, error.message));
  if (status.source_error && !told(status.source_error)) notices.push(notice('', 'The source', status.source_error));
  if (status.replica) notices.push(notice('', 'Replica', status.replica.description));
  if (status.cut_over_at) notices.push(notice('good', 'Cut over', `The target has been the application's since ${moment(status.cut_over_at)}.`));
  fill(find('notices'), notices);
}

function tile(id, value, detail, bad) {
  const [, large, small] = find(id).children;
  large.classList.toggle('bad', Boolean(bad));
  say(large, value);
  say(small, detail);
}

function showTiles(status) {
  const {lag, purge, tables} = status;
  if (!lag) tile('lag', UNKNOWN, '');
  else {
    const behind = lag.transactions === null ? count(lag.bytes, 'byte') : count(lag.transactions, 'transaction');
    tile('lag', duration(lag.seconds), `${behind} behind`, status.problems.some(problem => problem.kind === 'lag'));
  }

  if (status.rows_per_second === null) tile('rate', UNKNOWN, '');
  else tile('rate', whole.format(status.rows_per_second), status.flink_ui ? 'copied and changed' : 'copied; --flink-ui adds the changes');

  const followed = tables.filter(table => table.phase !== 'kept');
  const open = tables.filter(isOpen).length;
  const left = status.copy_seconds_left === null ? '' : `, about ${duration(status.copy_seconds_left)} left`;
  tile('live',
    status.position === null ? UNKNOWN : `${whole.format(tables.filter(table => table.phase === 'live').length)} of ${whole.format(followed.length)}`,
    [open && `${whole.format(open)} to copy${left}`, status.set_aside.length && `${whole.format(status.set_aside.length)} set aside`].filter(Boolean).join('; '),
    status.set_aside.length);

  if (!purge) tile('purge', UNKNOWN, '');
  else if (purge.passed) tile('purge', 'Passed', 'needed binlog is gone', true);
  else if (purge.seconds_left === null) tile('purge', 'No limit', 'the binlog does not expire by itself');
  else tile('purge', duration(purge.seconds_left), 'until needed binlog can expire');
}

function showVerification({last_verification: last, verifying}) {
  const now = verifying ? `Comparing now: ${count(verifying.rows, 'row')} of about ${whole.format(Math.max(verifying.rows, verifying.total))}` : '';
  if (!last?.at) return tile('verified', 'None', now || 'see --verify-every');
  const compared = last.rows === null ? 'definitions only' : count(last.rows, 'row');
  const skipped = last.skipped ? `, ${count(last.skipped, 'table')} left out` : '';
  tile('verified',
    last.differing ? `${whole.format(last.differing)} differ${last.differing === 1 ? 's' : ''}` : 'Equal',
    [`${compared}${skipped}, at ${moment(last.at)}`, now].filter(Boolean).join('. '),
    last.differing);
}

function showRecopies(status) {
  const items = status.tables.filter(table => table.restarts > 0).map(table => element('li', '',
    element('bdi', '', element('strong', '', table.table)),
    `: ${table.restart_reason ?? "the job's log says why"}.`,
    table.restarts > 1 ? ` Its copy has begun again ${table.restarts} times.` : '',
    table.stale_seconds === null ? '' : ` The target's table has stood still for ${duration(table.stale_seconds)}.`));
  find('recopies').hidden = items.length === 0;
  fill(find('recopies').lastElementChild, atMost(items, rest => element('li', '', `And ${count(rest, 'more table')}.`)));
}

class Chart {
  #box;
  #label;
  #plot;
  #data = [[], []];

  constructor(id, label) {
    this.#box = find(id);
    this.#label = label;
    new ResizeObserver(() => this.#plot?.setSize(this.#size())).observe(this.#box);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#draw());
    this.#draw();
  }

  #size() {
    return {width: this.#box.clientWidth, height: 170};
  }

  #draw() {
    const color = name => getComputedStyle(this.#box).getPropertyValue(name).trim();
    const axis = {stroke: color('--quiet'), grid: {stroke: color('--line'), width: 1}, ticks: {show: false}};
    const clock = seconds => new Date(seconds * 1000).toLocaleTimeString([], {hourCycle: 'h23'});
    this.#plot?.destroy();
    this.#plot = new uPlot({
      ...this.#size(),
      cursor: {y: false, drag: {x: false}},
      scales: {
        x: {range: (plot, first, last) => last === null ? [null, null] : [Math.min(first, this.#data[0].at(-1) - 60), this.#data[0].at(-1)]},
        y: {range: (plot, least, most) => [0, Math.max(1, most * 1.1)]},
      },
      axes: [
        {...axis, size: 28, space: 90, values: (plot, ticks) => ticks.map(clock)},
        {...axis, size: 48, values: (plot, ticks) => ticks.map(compact.format)},
      ],
      series: [
        {label: 'Time', value: (plot, seconds) => seconds === null ? '--' : clock(seconds)},
        {label: this.#label, stroke: color('--accent'), fill: `${color('--accent')}22`, width: 2, points: {show: false}},
      ],
    }, this.#data, this.#box);
  }

  show(times, values) {
    this.#data = [times, values];
    this.#plot.setData(this.#data);
    const known = values.filter(value => value !== null);
    this.#box.ariaLabel = known.length === 0
      ? `${this.#label}: no figures yet`
      : `${this.#label} over the last ${duration(times.at(-1) - times[0])}: from ${Math.min(...known)} to ${Math.max(...known)}`;
  }
}

// The total is an estimate that can be too low, so a copy never claims to be done.
function share(table) {
  if (table.phase === 'live' || table.phase === 'converging') return 100;
  if (table.copied_rows === null || table.estimated_rows === null) return null;
  return Math.min(99, Math.floor(100 * table.copied_rows / Math.max(1, table.estimated_rows)));
}

// Only one page of rows is ever in the document, however many tables there are.
class TableList {
  static #names = new Intl.Collator(undefined, {numeric: true});
  static #keys = {
    phase: table => PHASES.indexOf(table.phase),
    progress: share,
    rows: table => table.copied_rows,
    left: table => table.seconds_left,
  };

  #tables = [];
  #key = 'phase';
  #direction = 1;
  #page = 0;

  constructor() {
    find('search').addEventListener('input', () => this.#turnTo(0));
    find('previous').addEventListener('click', () => this.#turnTo(this.#page - 1));
    find('next').addEventListener('click', () => this.#turnTo(this.#page + 1));
    for (const button of document.querySelectorAll('[data-sort]')) {
      button.addEventListener('click', () => {
        this.#direction = this.#key === button.dataset.sort ? -this.#direction : 1;
        this.#key = button.dataset.sort;
        this.#turnTo(0);
      });
    }
  }

  show(tables) {
    this.#tables = tables.sort((one, other) => TableList.#names.compare(one.table, other.table));
    this.#turnTo(this.#page);
  }

  // Tables without a figure come last either way, and equal ones stay in the order of their names.
  #sorted(tables) {
    const key = TableList.#keys[this.#key];
    if (!key) return this.#direction > 0 ? tables : tables.reverse();
    return tables.sort((one, other) => (key(one) === null) - (key(other) === null) || this.#direction * (key(one) - key(other)));
  }

  #turnTo(page) {
    const wanted = find('search').value.trim().toLowerCase();
    const found = this.#sorted(this.#tables.filter(table => table.table.toLowerCase().includes(wanted) || table.phase === wanted));
    const last = Math.max(0, Math.ceil(found.length / PAGE_ROWS) - 1);
    this.#page = Math.max(0, Math.min(page, last));
    const from = this.#page * PAGE_ROWS;
    const rows = found.slice(from, from + PAGE_ROWS);
    fill(find('tables'), rows.map(TableList.#row));
    say(find('shown'), found.length === 0
      ? (wanted ? 'No table matches.' : 'No tables yet.')
      : `${last ? `${whole.format(from + 1)} to ${whole.format(from + rows.length)} of ` : ''}${count(found.length, 'table')}`);
    find('pager').hidden = last === 0;
    // A button that is really disabled would lose the keyboard's focus.
    find('previous').ariaDisabled = this.#page === 0;
    find('next').ariaDisabled = this.#page === last;
    for (const button of document.querySelectorAll('[data-sort]')) {
      button.parentElement.ariaSort = button.dataset.sort !== this.#key ? null : this.#direction > 0 ? 'ascending' : 'descending';
    }
  }

  static #row(table) {
    const percent = share(table);
    const bar = Object.assign(element('progress', ''), {max: 100, value: percent ?? 0, ariaHidden: true});
    return element('tr', '',
      Object.assign(element('th', '', table.table), {scope: 'row'}),
      element('td', '', element('span', `badge ${PHASE_TONES[table.phase] ?? ''}`, table.phase)),
      element('td', '', ...(percent === null ? [] : [bar, `${percent}%`])),
      element('td', 'number wide', table.copied_rows === null ? '' : whole.format(table.copied_rows)),
      element('td', 'number', table.seconds_left === null ? '' : duration(table.seconds_left)));
  }
}

const lagChart = new Chart('lag-chart', 'Lag');
const rateChart = new Chart('rate-chart', 'Rows a second');
const tableList = new TableList();
let latest = null;

async function fetchJson(path) {
  const answer = await fetch(path, {signal: AbortSignal.timeout(PATIENCE_MILLIS)});
  if (!answer.ok) throw new Error(`${path} gave ${answer.status}`);
  return answer.json();
}

function show([status, history]) {
  latest = status;
  fill(find('lost'), []);
  find('figures').classList.remove('stale');
  showHeader(status);
  showNotices(status);
  showTiles(status);
  showVerification(status);
  showRecopies(status);
  lagChart.show(history.epoch_seconds, history.lag_seconds);
  rateChart.show(history.epoch_seconds, history.rows_per_second);
  tableList.show(status.tables);
}

function showLost() {
  showState('bad', 'Contact lost', latest?.pipeline);
  find('figures').classList.add('stale');
  fill(find('lost'), [notice('bad', 'This page has lost the job',
    `Literatim has ended, or cannot be reached.${latest ? ` All below is as of ${moment(latest.at)}.` : ''} The page keeps trying.`)]);
}

function update() {
  Promise.all([fetchJson('status.json'), fetchJson('history.json')])
    .then(show, showLost)
    .finally(() => setTimeout(update, UPDATE_MILLIS));
}

update();
