import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { askForMotion } from './motion.ts';
import { Phone } from './phone.ts';
import { Running } from './running.tsx';
import { join, type StoredState } from './storage.ts';

export function Page(): JSX.Element {
  const [stored, setStored] = useState<StoredState | undefined>(undefined);
  const [phone, setPhone] = useState<Phone | undefined>(undefined);
  const [problem, setProblem] = useState<string | undefined>(undefined);
  const [isStarting, setStarting] = useState(false);
  const fail = ({ message }: Error): void => setProblem(message);
  useEffect(() => void join().then(setStored, fail), []);
  if (stored && phone) return <Running phone={phone} membership={stored.membership} />;

  function start(joined: StoredState): void {
    setStarting(true);
    askForMotion()
      .then(() => setPhone(new Phone(joined)))
      .catch(fail)
      .finally(() => setStarting(false));
  }
  return (
    <main class="welcome">
      <span class="wordmark">
        <img src="icon.svg" alt="" width="22" height="22" /> Whittle
      </span>
      <h1>{stored ? 'Teach this phone a gesture.' : problem ? 'This phone is not paired.' : 'Pairing…'}</h1>
      {stored && (
        <p>
          It is <b>{stored.membership.device}</b> in the task <b>{stored.membership.task}</b>. While this page is open,
          its motion goes to your gateway and nowhere else.
        </p>
      )}
      {problem && (
        <p class="warning" role="alert">
          {problem}
        </p>
      )}
      {stored && (
        <button type="button" class="start" disabled={isStarting} onClick={() => start(stored)}>
          Start
        </button>
      )}
    </main>
  );
}
