// What is wrong now, with the commands that mend it.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../charts/numbers.ts';
import type { CommandMessage } from '../../protocol/commands.ts';
import type { Warning } from '../../protocol/status.ts';
import { concerns, type ViewName } from '../concerns.ts';
import { sentence } from '../format.ts';
import { Dialog } from '../parts/dialog.tsx';
import type { Scope } from '../scope.ts';

interface Cure {
  name: string;
  question: string;
  consequence: string;
  command: CommandMessage;
  done: string;
}

const SHOWN_AT_FIRST = 3;

export function Warnings({ scope, view }: { scope: Scope; view: ViewName }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const [asked, ask] = useState<Cure | undefined>(undefined);
  const warnings = scope.status.warnings.filter((warning) => concerns(warning, view, scope.profile));
  // Many of one kind must not hide another kind.
  const isFirstOfKind = (warning: Warning): boolean => warnings.find(({ code }) => code === warning.code) === warning;
  const shown = warnings.filter((warning, at) => showsAll || at < SHOWN_AT_FIRST || isFirstOfKind(warning));
  return (
    <>
      {warnings.length > 0 && (
        <section class="warnings" aria-label="Warnings">
          {shown.map((warning) => (
            <div key={[warning.code, warning.device, warning.class, warning.profile].join()} class="warning tools">
              <p>{sentence(warning.message)}</p>
              {curesOf(warning).map((cure) => (
                <button key={cure.name} type="button" onClick={() => ask(cure)}>
                  {cure.name}
                </button>
              ))}
            </div>
          ))}
          {(showsAll || shown.length < warnings.length) && (
            <button type="button" onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? 'Show fewer' : `Show all ${warnings.length} warnings`}
            </button>
          )}
        </section>
      )}
      {asked && (
        <Dialog
          title={asked.question}
          onClose={() => ask(undefined)}
          action={{ name: asked.name, isGrave: true, run: () => scope.command(asked.command).then(() => asked.done) }}
        >
          <p>{asked.consequence}</p>
        </Dialog>
      )}
    </>
  );
}

/** Marks a row whose device or class has a warning. */
export function WarningTag({ scope, about }: { scope: Scope; about: Pick<Warning, 'device' | 'class'> }): JSX.Element {
  const own = scope.status.warnings.filter((warning) =>
    about.device === undefined ? warning.class === about.class : warning.device === about.device,
  );
  return (
    <>
      {[...new Map(own.map(({ code, message }) => [code, message]))].map(([code, message]) => (
        <span key={code} class="tag waiting" title={sentence(message)}>
          {code}
        </span>
      ))}
    </>
  );
}

function curesOf({ code, class: label, like, device, count }: Warning): Cure[] {
  if (label !== undefined && like !== undefined) return classCures(label, like, count);
  return code === 'outlier-device' && device !== undefined ? deviceCures(device) : [];
}

function classCures(label: string, like: string, count: number): Cure[] {
  return [
    {
      name: `Merge into ${like}`,
      question: `Merge “${label}” into “${like}”?`,
      consequence: `“${like}” gets its ${counted(count, 'example')}. This cannot be undone.`,
      command: { command: 'merge', classes: [label], into: like },
      done: `Merged into ${like}.`,
    },
    {
      name: 'Let it in',
      question: `Let “${label}” in?`,
      consequence: `Releases then have it as a class of its own. If it is the same as “${like}”, devices will confuse the two.`,
      command: { command: 'admit', class: label },
      done: `The class ${label} is let in.`,
    },
  ];
}

function deviceCures(device: string): Cure[] {
  return [
    {
      name: 'Forget the device',
      question: `Forget ${device}?`,
      consequence: 'The gateway forgets all that this device has taught. This cannot be undone.',
      command: { command: 'forget', device },
      done: `The device ${device} is forgotten.`,
    },
    {
      name: 'Let it in',
      question: `Let ${device} in?`,
      consequence:
        'Releases are then fitted to its examples too. If those are faulty, every device gets a worse model.',
      command: { command: 'admit', device },
      done: `The examples of ${device} are let in.`,
    },
  ];
}
