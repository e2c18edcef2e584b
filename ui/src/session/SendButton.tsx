import { t } from "../i18n";
import { IconButton } from "../kit/Button";
import { ArrowUpIcon } from "../kit/icons";
import { Spinner } from "../kit/marks";

export function SendButton(props: { text: string; busy: boolean }) {
  return (
    <IconButton
      type="submit"
      class="send"
      icon={props.busy ? Spinner : ArrowUpIcon}
      label={t().session.send}
      disabled={props.busy || props.text.trim() === ""}
    />
  );
}
