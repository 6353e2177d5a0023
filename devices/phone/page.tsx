import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type Joined, join } from './join.ts';
import { askForMotion } from './motion.ts';
import { Phone } from './phone.ts';
import { Running } from './running.tsx';
import { claimDevice, inTurn } from './tabs.ts';
import { Unsent } from './unsent.ts';
import { formatSeconds } from './wording.ts';

interface Opened extends Joined {
  unsent: Unsent;
}

export function Page(): JSX.Element {
  const [opened, setOpened] = useState<Opened | undefined>(undefined);
  const [phone, setPhone] = useState<Phone | undefined>(undefined);
  const [problem, setProblem] = useState<string | undefined>(undefined);
  const [isStarting, setStarting] = useState(false);
  const [displaced] = useState(() => new AbortController());
  const [isDisplaced, setDisplaced] = useState(false);
  const fail = ({ message }: Error): void => setProblem(message);

  async function open(): Promise<Opened> {
    await claimDevice(() => {
      displaced.abort();
      setDisplaced(true);
    });
    const joined = await join();
    return { ...joined, unsent: await Unsent.open(joined.stored.membership) };
  }
  useEffect(() => void inTurn(open).then(setOpened, fail), []);

  function start({ stored, unsent }: Opened): void {
    setStarting(true);
    askForMotion()
      .then(() => {
        if (displaced.signal.aborted) return;
        const started = new Phone(stored, unsent);
        displaced.signal.addEventListener('abort', () => started.stop());
        setPhone(started);
      })
      .catch(fail)
      .finally(() => setStarting(false));
  }

  if (isDisplaced) {
    return (
      <Welcome heading="Whittle is open in another tab.">
        <p>Only one tab can be this phone's sensor, so this one has stopped.</p>
        <button type="button" class="start" onClick={() => location.reload()}>
          Use this tab
        </button>
      </Welcome>
    );
  }
  if (!opened) return <Welcome heading={problem ? 'This phone is not paired.' : 'Pairing…'} warning={problem} />;
  const { stored, unsent, notice } = opened;
  if (phone) return <Running phone={phone} membership={stored.membership} />;
  const loss =
    unsent.discardedSeconds > 0
      ? `${formatSeconds(unsent.discardedSeconds)} of teaching from an earlier pairing was never sent, and is discarded.`
      : undefined;
  return (
    <Welcome heading="Teach this phone a gesture." warning={problem ?? notice ?? loss}>
      <p>
        It is <b>{stored.membership.device}</b> in the task <b>{stored.membership.task}</b>. While this page is open,
        its motion goes to your gateway and nowhere else.
      </p>
      {unsent.secondsOf() > 0 && <p>{formatSeconds(unsent.secondsOf())} of teaching waits to be sent.</p>}
      <button type="button" class="start" disabled={isStarting} onClick={() => start(opened)}>
        Start
      </button>
    </Welcome>
  );
}

interface WelcomeProps {
  heading: string;
  warning?: string;
  children?: ComponentChildren;
}

function Welcome({ heading, warning, children }: WelcomeProps): JSX.Element {
  return (
    <main class="welcome">
      <span class="wordmark">
        <img src="icon.svg" alt="" width="22" height="22" /> Whittle
      </span>
      <h1>{heading}</h1>
      {warning && (
        <p class="warning" role="alert">
          {warning}
        </p>
      )}
      {children}
    </main>
  );
}
