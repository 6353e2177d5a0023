// The routes that tell whether a profile is learning, and what.
import { Hono } from 'hono';
import { placeOn } from '../../evaluate/class-plane.ts';
import { meaningsOf, sensorsOf } from '../../evaluate/meanings.ts';
import { type Release, recordOf } from '../../fleet/releases.ts';
import { type FeatureSpace, featureNames } from '../../model/inputs.ts';
import { summariseMixture } from '../../model/mixture.ts';
import { relevancesOf } from '../../model/model.ts';
import type { Profile } from '../../pipeline/plan.ts';
import { historyOf, type MetricHistory } from '../../pipeline/release/history.ts';
import { modelOf } from '../../pipeline/running.ts';
import type { LearningReport, ModelReport } from '../../protocol/api.ts';
import { quote } from '../../protocol/refusal.ts';
import type { RecentWindow } from './recent-activity.ts';
import { type InTask, notFound } from './requests.ts';

type InProfile = InTask & { Variables: { profile: Profile } };

export function insightRoutes(): Hono<InProfile> {
  return new Hono<InProfile>()
    .use(async (context, next) => {
      const wanted = context.req.param('profile') ?? '';
      const profile = context.var.served.task.plan.profiles.find(({ name }) => name === wanted);
      if (!profile) throw notFound(`the task has no profile ${quote(wanted)}`);
      context.set('profile', profile);
      await next();
    })
    .get('/learning', (context) => {
      const { history = [], confusion = null } =
        historyOf(context.var.served.task.manager, context.var.profile.name) ?? {};
      return context.json<LearningReport>({ history, confusion });
    })
    .get('/model', (context) => {
      const { served, profile, recent } = context.var;
      const release = recordOf(served.task.releases, profile.name)?.release;
      return context.json<ModelReport>({
        release: release ? summarise(release, served.task.plan.space) : null,
        map: mapOf(served.task.manager.history, recent.windows),
      });
    })
    .get('/sizes', (context) => context.json(context.var.sizes.report(context.var.profile)))
    .post('/sizes', (context) => {
      const { sizes, profile } = context.var;
      sizes.measure(profile);
      return context.json(sizes.report(profile), 202);
    });
}

function summarise(release: Release, space: FeatureSpace): ModelReport['release'] {
  const model = modelOf(release);
  const { inputs, classifier } = model;
  const [relevances, meanings, sensors] = [relevancesOf(model), meaningsOf(inputs, space), sensorsOf(space)];
  const read = new Set(inputs.columns.map(({ name }) => sensors.get(name)));
  return {
    number: release.number,
    bytes: release.bytes.length,
    features: featureNames(inputs)
      .map((name, at) => ({ name, ...meanings[at], relevance: relevances[at] }))
      .sort((a, b) => b.relevance - a.relevance),
    idle: [...new Set(sensors.values())].filter((sensor) => !read.has(sensor)),
    mixture: classifier.kind === 'mixture' ? summariseMixture(classifier) : null,
  };
}

function mapOf({ chart }: MetricHistory, windows: RecentWindow[]): ModelReport['map'] {
  return (
    chart && {
      shares: [chart.axes[0].share, chart.axes[1].share],
      classes: chart.classes,
      recent: windows.map(({ device, predicted, values }) => ({ device, predicted, at: placeOn(chart, values) })),
    }
  );
}
