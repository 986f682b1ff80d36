// The values of the host's macros.

import type { TaskHandlers } from '../../runtime';
import { context } from '../api/context';

export const macroTasks: TaskHandlers<'expandMacros'> = {
  expandMacros: ({ macros }) => macros.map((macro) => context().substituteParams(macro)),
};
