import { LineChart, type Point } from '../../charts/line-chart.tsx';
import { percent, roughly } from '../../charts/numbers.ts';
import { TOLERANCE_SECONDS } from '../../events/scores.ts';
import { describeEventData, describeEventResult, eventClassTable, thresholdTable } from '../event-tables.ts';
import type { EventEvaluation, EventScores } from '../events.ts';
import { renderPage } from './page.tsx';
import { section, table } from './parts.tsx';

export function renderEventReport(evaluation: EventEvaluation, title: string): string {
  const chart = (
    <LineChart
      title="Misses against false alarms an hour"
      width={720}
      height={320}
      x={{ label: 'False alarms an hour', include: [0] }}
      y={{ label: 'Missed', include: [0], format: (share) => percent(share, 0) }}
      series={[{ points: evaluation.curve.map(pointOf) }, { points: [{ ...pointOf(evaluation), marker: 'ringed' }] }]}
    />
  );
  return renderPage({
    title,
    classCount: evaluation.classes.length,
    lead: `${describeEventData(evaluation)}.`,
    main: [
      section('Events', `${describeEventResult(evaluation)}.`, table(eventClassTable(evaluation))),
      section(
        'Misses against false alarms',
        'Each dot is one threshold, and the ring is what the fitted ones gave. --false-alarms-per-hour moves it.',
        [chart, table(thresholdTable(evaluation))],
      ),
    ],
    footer: `A report is right if its middle lies within ${TOLERANCE_SECONDS} s of a labelled event of its class that no other report has taken. Seed ${evaluation.folding.seed}.`,
  });
}

function pointOf({ hits, misses, falseAlarmsPerHour }: EventScores): Point {
  const y = misses / (hits + misses);
  return {
    x: falseAlarmsPerHour,
    y,
    tooltip: `${percent(y)} missed, ${roughly(falseAlarmsPerHour)} false alarms an hour`,
  };
}
