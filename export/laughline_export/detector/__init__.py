"""Trains the laugh detector: a small network, a large encoder, and the forest that decides.

1. A sixth of the groups, picked by a hash of their names, are held out: neither network learns from them.
2. The rest are mixed into scenes of 2.56 s (`scenes`). Sounds that the corpus lacks are made from those that
   it has (`voices`). Other sounds are repeated in a laugh's rhythm, so that rhythm alone proves nothing.
3. Each scene is heard close up, near, across a room, and as a simulated broadcast (`broadcast`).
4. The small network learns the labels, and learns to imitate layer 3 of Whisper (`distil`). That teacher
   hears each scene close up, so the network learns to ignore the room.
5. It is fine-tuned on new scenes, whose bursts and times of laughs are model-labelled (`relabelling`). The
   weights before and after are averaged, which does better on new voices than either.
6. Whisper's encoder is fine-tuned to label every 80 ms (`encoder_training`). Its lower two layers stay as
   pretrained. The upper four read pairs of frames, which halves their cost. That design was chosen by short
   trainings that left out eight whole datasets and two homes.
7. Both networks are rounded to 8 bits (`quantisation`).
8. The device's own segmenter runs over the corpus, fresh scenes and made-up programmes (`trials`), and the
   forest is fitted to its candidates.
9. The threshold is the lowest at which five kinds of false alarm are, on average, within their aims, in
   cross-validation by group on the held-out sounds (`evaluation`).
"""
