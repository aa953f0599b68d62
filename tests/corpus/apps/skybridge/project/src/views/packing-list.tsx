import { useLayout, useToolInfo, useViewState } from "skybridge/web";
import "../index.css";

export default function PackingList() {
  const { output } = useToolInfo();
  const { theme } = useLayout();
  const [packed, setPacked] = useViewState({});
  if (!output) return <p>Making the list…</p>;
  return (
    <main style={{ colorScheme: theme }}>
      <h2>Packing for {output.place}</h2>
      {output.items.map((item) => (
        <label key={item}>
          <input type="checkbox" checked={!!packed[item]} onChange={() => setPacked({ ...packed, [item]: !packed[item] })} />
          {item}
        </label>
      ))}
    </main>
  );
}
