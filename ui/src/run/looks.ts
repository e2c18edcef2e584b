import type { RunStatus, TaskStatus } from "../api/protocol.generated";
import {
  BanIcon,
  CheckIcon,
  CircleAlertIcon,
  CircleQuestionMarkIcon,
  GitMergeIcon,
  HandIcon,
  TriangleAlertIcon,
} from "../kit/icons";
import { type Look, Spinner } from "../kit/marks";

const WORKING: Look = { tone: "accent", icon: Spinner };

const ENDINGS = {
  accepted: { tone: "good", icon: CheckIcon },
  partial: { tone: "waiting", icon: TriangleAlertIcon },
  failed: { tone: "bad", icon: CircleAlertIcon },
  cancelled: { tone: "neutral", icon: BanIcon },
} satisfies Record<string, Look>;

export const RUN_LOOKS: Record<RunStatus, Look> = {
  ...ENDINGS,
  planning: WORKING,
  confirming: { tone: "waiting", icon: CircleQuestionMarkIcon },
  running: WORKING,
  merged: { tone: "good", icon: GitMergeIcon },
};

export const TASK_LOOKS: Record<TaskStatus, Look> = {
  ...ENDINGS,
  waiting: { tone: "neutral" },
  running: WORKING,
  blocked: { tone: "waiting", icon: HandIcon },
  checking: WORKING,
  reviewing: WORKING,
  stopping: { tone: "neutral", icon: Spinner },
  skipped: { tone: "neutral" },
};
