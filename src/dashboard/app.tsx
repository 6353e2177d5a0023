import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { GatewayReport } from '../protocol/api.ts';
import { usePolled } from './api.ts';
import { sentence } from './format.ts';
import { Notices } from './parts/notices.tsx';
import { go, hrefOf, useRoute } from './route.ts';
import { type Scope, scopeOf } from './scope.ts';
import { useToken } from './session.ts';
import { FleetView } from './views/fleet.tsx';
import { LearningView } from './views/learning.tsx';
import { ModelView } from './views/model.tsx';
import { Pairing } from './views/pairing.tsx';
import { SignIn } from './views/sign-in.tsx';
import { TeachView } from './views/teach.tsx';
import { TimelineView } from './views/timeline.tsx';

const VIEWS = [
  { name: 'learning', title: 'Learning', View: LearningView },
  { name: 'model', title: 'Model', View: ModelView },
  { name: 'fleet', title: 'Fleet', View: FleetView },
  { name: 'teach', title: 'Teach', View: TeachView },
  { name: 'history', title: 'History', View: TimelineView },
];
/** More tasks than this are chosen from a list. */
const TASK_LINKS_MAX = 4;

export function App(): JSX.Element {
  const token = useToken();
  return token === null ? <SignIn /> : <Dashboard key={token} />;
}

function Dashboard(): JSX.Element {
  const { data: report, problem } = usePolled<GatewayReport>('/status');
  const route = useRoute();
  const [isPairing, setPairing] = useState(false);
  const tasks = Object.keys(report?.tasks ?? {});
  const task = tasks.find((name) => name === route.task) ?? tasks[0];
  const scope = report && scopeOf(task, report, route, () => setPairing(true));
  const { name: view, View } = VIEWS.find(({ name }) => name === route.view) ?? VIEWS[0];
  return (
    <>
      <header class="masthead">
        <div class="bar">
          <span class="wordmark">
            <img src="icon.svg" alt="" width="22" height="22" /> Whittle
          </span>
          {scope && <Tasks tasks={tasks} chosen={task} view={view} />}
          {scope && report.phoneTasks.length > 0 && (
            <button type="button" class="primary end" onClick={scope.pairPhone}>
              Pair a phone
            </button>
          )}
        </div>
        {scope && <Tabs scope={scope} view={view} />}
      </header>
      {problem && (
        <p class="outage" role="alert">
          {sentence(problem)} This page goes on trying.
        </p>
      )}
      <main>{scope && <View key={`${task}/${scope.profile}`} scope={scope} />}</main>
      {scope && isPairing && <Pairing key={task} scope={scope} onClose={() => setPairing(false)} />}
      <Notices />
    </>
  );
}

function Tasks({ tasks, chosen, view }: { tasks: string[]; chosen: string; view: string }): JSX.Element {
  if (tasks.length > TASK_LINKS_MAX) {
    return <Choice label="Task" options={tasks} chosen={chosen} onChoose={(task) => go({ task, view })} />;
  }
  return (
    <nav class="segments" aria-label="Tasks">
      {tasks.map((task) => (
        <a key={task} href={hrefOf({ task, view })} aria-current={task === chosen}>
          {task}
        </a>
      ))}
    </nav>
  );
}

function Tabs({ scope, view }: { scope: Scope; view: string }): JSX.Element {
  const { task, profile, status, linkTo } = scope;
  const profiles = Object.keys(status.profiles);
  return (
    <div class="bar">
      <nav class="tabs" aria-label="Views">
        {VIEWS.map(({ name, title }) => (
          <a key={name} href={linkTo({ view: name })} aria-current={name === view ? 'page' : undefined}>
            {title}
          </a>
        ))}
      </nav>
      {profiles.length > 1 && (
        <div class="end">
          <Choice
            label="Profile"
            options={profiles}
            chosen={profile}
            onChoose={(profile) => go({ task, view, profile })}
          />
        </div>
      )}
    </div>
  );
}

function Choice(props: {
  label: string;
  options: string[];
  chosen: string;
  onChoose(name: string): void;
}): JSX.Element {
  return (
    <label class="inline">
      {props.label}
      <select value={props.chosen} onChange={({ currentTarget }) => props.onChoose(currentTarget.value)}>
        {props.options.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
