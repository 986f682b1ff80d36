// Where templates run, and the way to the open chat's.

import { t } from '../../host/api/widgets';
import { actions, hint, menuButton, section, whileShown } from '../controls';
import { openTemplates, whereTemplatesRun } from '../inspector/templates';

export function templateSection(): HTMLElement {
  const where = hint();
  const element = section(t`Templates`, where, actions(menuButton(t`Inspect templates`, 'code', openTemplates)));
  whileShown(element, () => (where.textContent = whereTemplatesRun()));
  return element;
}
