// What the gate keeps out of releases: how that is explained, and how an operator lets it in.
import { CLASS_EXAMPLES_MIN, twinNames } from '../../compact/admission.ts';
import { allOf, latestDecision, withheldClasses } from '../../fleet/releases.ts';
import type { CommandMessage } from '../../protocol/commands.ts';
import { MessageError, quote } from '../../protocol/refusal.ts';
import type { Warning } from '../../protocol/status.ts';
import { modelOf } from '../running.ts';
import type { ReleaseManager } from './manager.ts';

const ADMITTED_DEVICES_MAX = 1000;

export function admissionWarnings({ releases, inputs: { trainer } }: ReleaseManager): Warning[] {
  const { classCounts } = trainer;
  const { withheld, disputed = 0, disputedDevice } = latestDecision(releases.profiles) ?? {};
  const released = releases.profiles.flatMap(({ release }) => (release ? modelOf(release).classes : []));
  const twins = twinNames([...classCounts.keys()], released).filter(
    ([label]) => !releases.admitted?.classes.includes(label),
  );
  const lookalikes = withheldClasses(releases).filter(
    ({ label, like }) => classCounts.has(label) && classCounts.has(like) && twins.every(([twin]) => twin !== label),
  );
  const aboutClass = (code: string, label: string, like: string, cause: string): Warning => ({
    code,
    class: label,
    like,
    count: classCounts.get(label) ?? 0,
    message: `the class ${quote(label)} ${cause}. If they are the same, merge it into ${quote(like)}. If not, let it in with "whittle classes admit"`,
  });
  const outliers = withheld?.devices.filter(({ device }) => !releases.admitted?.devices.includes(device)) ?? [];
  return [
    ...outliers.map(({ device, examples }) => ({
      code: 'outlier-device',
      device,
      count: examples,
      message:
        `${examples} examples from ${quote(device)} are unlike those of all other devices, and are left out of releases. Check its ` +
        'units, axes, sensor and labels, and then "whittle forget" it. If they are right, let them in with "whittle admit"',
    })),
    ...(disputedDevice === undefined
      ? []
      : [
          {
            code: 'disputed-labels',
            device: disputedDevice,
            count: disputed,
            message: `${disputed} examples, most of them from ${quote(disputedDevice)}, look like another class than their label, and are left out of releases. Check their labels and its sensor`,
          },
        ]),
    ...twins.map(([label, like]) =>
      aboutClass('similar-name', label, like, `differs from ${quote(like)} only in case, spacing or Unicode form`),
    ),
    ...lookalikes.map(({ label, like }) =>
      aboutClass('similar-class', label, like, `cannot be told from ${quote(like)} so far, so it waits`),
    ),
  ];
}

export function letIn(
  { releases, inputs }: ReleaseManager,
  message: Extract<CommandMessage, { command: 'admit' }>,
): void {
  const { classes = [], devices = [] } = releases.admitted ?? {};
  const { class: label, device } = message;
  if (label !== undefined && !inputs.trainer.classCounts.has(label))
    throw new MessageError('value', `the task has no class ${quote(label)}`);
  if (
    device !== undefined &&
    !latestDecision(releases.profiles)?.withheld?.devices.some((each) => each.device === device)
  ) {
    throw new MessageError('value', `no examples of ${quote(device)} are set aside`);
  }
  releases.admitted = {
    classes: [
      ...new Set([
        ...classes.filter((each) => inputs.trainer.classCounts.has(each)),
        ...(label === undefined ? [] : [label]),
      ]),
    ],
    devices: [...devices, ...(device === undefined ? [] : [device])].slice(-ADMITTED_DEVICES_MAX),
  };
}

/** Classes that are in no release and have no prospect of one, the oldest first. There are none before the first release. */
export function strayClasses({ releases, inputs: { trainer } }: ReleaseManager, labels: readonly string[]): string[] {
  const released = releases.profiles.flatMap((record) => allOf(record).flatMap((release) => modelOf(release).classes));
  const waiting = withheldClasses(releases).map(({ label }) => label);
  const isStray = (label: string): boolean =>
    waiting.includes(label) || (trainer.classCounts.get(label) ?? 0) < CLASS_EXAMPLES_MIN;
  return released.length === 0 ? [] : labels.filter((label) => !released.includes(label) && isStray(label));
}
